//! Fits the default limits to the memory that the process may use.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const GIB: u64 = 1 << 30;

/// Each setting that bounds memory, with the memory in bytes that its default assumes. With less,
/// the default is lowered in proportion.
pub(super) const SCALED_SETTINGS: [(&str, &str, u64); 10] = [
    ("limits", "upload_bytes", 4 * GIB),
    ("limits", "upload_rows", 4 * GIB),
    ("limits", "upload_cells", 4 * GIB),
    ("limits", "sums", 4 * GIB),
    ("limits", "import_bytes", 4 * GIB),
    ("limits", "model_cache_bytes", GIB),
    ("limits", "prediction_bytes", GIB),
    ("limits", "prediction_rows", GIB),
    ("limits", "buffer_bytes", GIB),
    ("server", "connections", GIB),
];

/// Returns the lowest of the machine's memory, the cgroup's limit and the resource limits, or
/// `None` if none is known.
pub fn detect_memory_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let cgroup_bytes = sysinfo::get_current_pid().ok().and_then(|pid| {
        let processes = ProcessesToUpdate::Some(&[pid]);
        system.refresh_processes_specifics(processes, false, ProcessRefreshKind::nothing());
        Some(system.process(pid)?.cgroup_limits()?.total_memory)
    });
    let limits = cgroup_bytes.into_iter().chain([system.total_memory()]);
    #[cfg(target_os = "linux")]
    let limits = limits.chain(
        [rlimit::Resource::AS, rlimit::Resource::DATA]
            .into_iter()
            .flat_map(|it| it.get_soft()),
    );
    limits.filter(|&byte_count| byte_count > 0).min()
}
