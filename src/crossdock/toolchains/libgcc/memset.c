// compiler-rt detects the CPU inside ifunc resolvers, where the C library's memset is out of reach.
__attribute__((visibility("hidden"))) void *__wrap_memset(void *start, int value,
                                                          __SIZE_TYPE__ size) {
    for (volatile char *byte = start; size--;) *byte++ = value;
    return start;
}
