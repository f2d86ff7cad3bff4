//! What differs between operating systems: the clock, where keys can be heard, and locking.

mod clock;
mod lock;
mod notice;
mod priority;

use sha2::{Digest, Sha256};

pub use clock::{clock_step_ns, now_us};
pub use lock::{LOCK_VARIABLE, lock_desktop};
pub use notice::Notice;
pub use priority::{Threads, give_way, take_any_core, work_behind_the_window};

/// Where keylab keeps what belongs to no project.
pub fn data_folder() -> std::path::PathBuf {
    let own = directories::ProjectDirs::from("", "", "keylab");
    own.map_or_else(|| std::env::temp_dir().join("keylab"), |folders| folders.data_local_dir().to_owned())
}

/// Why typing in other programs cannot be heard here, with what to do about it.
pub fn hook_obstacle() -> Option<&'static str> {
    let set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(any(windows, target_os = "macos")) {
        None
    } else if set("WAYLAND_DISPLAY") || std::env::var("XDG_SESSION_TYPE").is_ok_and(|kind| kind == "wayland") {
        Some(
            "Wayland does not let a program hear keys typed in other windows. Log in to an X11 (Xorg) session, or record in keylab's own window.",
        )
    } else if !set("DISPLAY") {
        Some("There is no display to hear keys on. Run keylab inside a desktop session.")
    } else {
        None
    }
}

/// What to try when the hook runs but hears nothing.
pub const SILENCE_ADVICE: &str = if cfg!(target_os = "macos") {
    "Allow keylab, or the terminal that started it, under System Settings, Privacy & Security, in both Input Monitoring and Accessibility. Then start it again."
} else if cfg!(windows) {
    "Check that security software allows keyboard hooks. Programs run as administrator cannot be heard."
} else {
    "Check that you type on the same X display that keylab runs on."
};

/// Without a graphics card, Mesa draws on every core, and the X server then takes up keys several
/// milliseconds late. This leaves it a core, unless the user has chosen otherwise.
///
/// # Safety
///
/// It sets an environment variable, so no other thread may be running.
pub unsafe fn leave_a_core_for_input() {
    const DRAWING_THREADS: &str = "LP_NUM_THREADS";
    if cfg!(target_os = "linux") && std::env::var_os(DRAWING_THREADS).is_none() {
        let spare = std::thread::available_parallelism().map_or(0, |cores| cores.get().saturating_sub(2));
        // SAFETY: the caller runs alone.
        unsafe { std::env::set_var(DRAWING_THREADS, spare.to_string()) };
    }
}

/// Tells this computer from others that share a project, without giving its name away.
pub fn station() -> String {
    crate::words::hex(&Sha256::digest(gethostname::gethostname().as_encoded_bytes())[..6])
}
