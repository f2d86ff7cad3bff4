//! Reading with a library that panics on some damaged files, as polars and calamine do.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// Nothing, if `read` panicked.
///
/// The panic's message is not printed, as it can quote what was typed. It may come from the library's own threads,
/// so any panic is silent for as long as such a read lasts.
pub(super) fn contained<T>(read: impl FnOnce() -> T) -> Option<T> {
    static READERS: AtomicUsize = AtomicUsize::new(0);
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if READERS.load(SeqCst) == 0 {
                usual(info);
            }
        }));
    });
    READERS.fetch_add(1, SeqCst);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    READERS.fetch_sub(1, SeqCst);
    outcome.ok()
}
