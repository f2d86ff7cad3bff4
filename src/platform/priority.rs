//! Letting an analysis give way to a recording and to the window.
//!
//! The listener is left a core that neither analyses nor drawing use. On a busy core, Linux lets it wait up to 4 ms
//! for a tick, whatever the priorities.

/// Which threads give way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Threads {
    /// All but the first, for a window that times the keys itself.
    Workers,
    All,
}

/// Keeps the threads off one core while `is_recording`, and gives it back afterwards. Only Linux has it.
#[cfg(target_os = "linux")]
pub fn give_way(threads: Threads, is_recording: bool) {
    use std::sync::LazyLock;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    static GAVE_WAY: AtomicBool = AtomicBool::new(false);
    /// The cores that the process was given, and the same less the first if there are more.
    static CORES: LazyLock<[libc::cpu_set_t; 2]> = LazyLock::new(|| {
        // SAFETY: an empty set is all zeros, and each call gets that set with its size or a place inside it.
        unsafe {
            let mut all: libc::cpu_set_t = std::mem::zeroed();
            libc::sched_getaffinity(0, size_of_val(&all), &mut all);
            let (mut spare, first) = (all, (0..libc::CPU_SETSIZE as usize).find(|&core| libc::CPU_ISSET(core, &all)));
            first.filter(|_| libc::CPU_COUNT(&all) > 1).into_iter().for_each(|core| libc::CPU_CLR(core, &mut spare));
            [all, spare]
        }
    });

    if !GAVE_WAY.swap(is_recording, Relaxed) && !is_recording {
        return;
    }
    let tasks = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    for id in tasks.filter_map(|task| task.file_name().to_str()?.parse::<u32>().ok()) {
        let gives_way = is_recording && (threads == Threads::All || id != std::process::id());
        run_on(id, &CORES[usize::from(gives_way)]);
    }
}

#[cfg(not(target_os = "linux"))]
pub fn give_way(_: Threads, _: bool) {}

/// Thread 0 is the calling one.
#[cfg(target_os = "linux")]
fn run_on(thread: u32, cores: &libc::cpu_set_t) {
    // SAFETY: the set is passed with its size, and outlives the call.
    unsafe { libc::sched_setaffinity(thread as _, size_of_val(cores), cores) };
}

/// For the listener, whose parent may have been giving way when it started it.
pub fn take_any_core() {
    #[cfg(target_os = "linux")]
    {
        // SAFETY: a set is plain bits, and Linux passes over those of cores that it lacks.
        run_on(0, &unsafe { std::mem::transmute::<[u8; size_of::<libc::cpu_set_t>()], libc::cpu_set_t>([u8::MAX; _]) });
    }
}

/// Keeps the calling thread from holding up a frame. Only Linux has a niceness for each thread.
pub fn work_behind_the_window() {
    #[cfg(target_os = "linux")]
    {
        _ = rustix::process::setpriority_process(None, 10);
    }
}
