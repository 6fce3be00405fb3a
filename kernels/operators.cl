// What printed operators may call. It stands in front of them.

// A step of SplitMix64, as `Expr::hash` defines it.
static inline ulong mixed(ulong word) {
    word += 0x9e3779b97f4a7c15ul;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9ul;
    word = (word ^ word >> 27) * 0x94d049bb133111ebul;
    return word ^ word >> 31;
}
