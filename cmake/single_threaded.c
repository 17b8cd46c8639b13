/* glibc 2.32 added this flag, which libstdc++'s headers read to skip atomic operations. A program
 * for an older glibc defines it. Zero means that other threads may exist, which is always safe. */
[[gnu::visibility("hidden")]] char __libc_single_threaded = 0;  // NOLINT(*-reserved-identifier)
