"""The x86-64 levels that a wheel has code for. Such code is as fast as a CPU's own."""

# Every CPU of these levels but Haswell also has prfchw, which prefetches a row for writing.
_AVX2 = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt prfchw sahf sse3 sse4.1 sse4.2 ssse3"
_AVX512 = f"{_AVX2} avx512bw avx512cd avx512dq avx512f avx512vl"

FEATURES = {
    level: ",".join(f"+{name}" for name in names.split())
    for level, names in (("x86-64-v3", _AVX2), ("x86-64-v4", _AVX512))
}


def level_of(features: str) -> str | None:
    """A CPU with AVX-512 never takes the lower level: its other kernels have wider registers."""
    present = set(features.split(","))
    level = "x86-64-v4" if "+avx512f" in present else "x86-64-v3"
    return level if present.issuperset(FEATURES[level].split(",")) else None


def environment_for(level: str) -> dict[str, str]:
    """What makes Numba compile for a level, whatever the CPU."""
    return {"NUMBA_CPU_NAME": level, "NUMBA_CPU_FEATURES": FEATURES[level]}
