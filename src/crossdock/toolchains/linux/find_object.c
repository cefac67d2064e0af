// For -static-libgcc. Debian's unwinder calls this function of glibc 2.35, which older ones lack.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

struct search {
    ElfW(Addr) address;
    struct dl_find_object *result;
};

// It fills in only what the unwinder reads.
static int examine(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    bool holds_address = false;
    search->result->dlfo_eh_frame = NULL;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        ElfW(Addr) start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz)
            holds_address = true;
        if (segment->p_type == PT_GNU_EH_FRAME) search->result->dlfo_eh_frame = (void *)start;
#if DLFO_STRUCT_HAS_EH_DBASE
        if (segment->p_type == PT_DYNAMIC)
            for (const ElfW(Dyn) *entry = (void *)start; entry->d_tag != DT_NULL; entry++)
                if (entry->d_tag == DT_PLTGOT)
                    search->result->dlfo_eh_dbase = (void *)entry->d_un.d_ptr;
#endif
    }
    return holds_address;
}

__attribute__((visibility("hidden"))) int
find_object(void *, struct dl_find_object *) __asm__("_dl_find_object");

int find_object(void *address, struct dl_find_object *result) {
    struct search search = {(ElfW(Addr))address, result};
    return dl_iterate_phdr(examine, &search) ? 0 : -1;
}
