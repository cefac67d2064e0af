// Loads a DSP library: its segments, its imports, and stubs for what QEMU cannot run.
#include "simulator.h"

struct header {
    uint8_t identity[16];
    uint16_t type, machine;
    uint32_t version, entry, segments, sections, flags;
    uint16_t size, segment_size, segment_count, section_size, section_count, names;
};
struct segment {
    uint32_t type, offset, address, physical, file_size, size, flags, alignment;
};
struct section {
    uint32_t name, type, flags, address, offset, size, link, info, alignment, entry_size;
};
struct symbol {
    uint32_t name, value, size;
    uint8_t info, other;
    uint16_t section;
};
struct relocation {
    uint32_t offset, info, addend;
};

enum { HEXAGON = 164, LOAD = 1, EXECUTABLE = 4, WEAK = 2 };
enum { SYMBOLS = 2, RELOCATIONS = 4, DYNAMIC_SYMBOLS = 11, CONSTRUCTORS = 14 };
enum { ABSOLUTE = 6, GLOB_DAT = 33, JMP_SLOT, RELATIVE };

static struct library {
    char path[LONGEST_TEXT];
    const char *name, *file;
    const struct section *sections, *sections_end;
    char *image;
    size_t size;
} libraries[16];
static size_t library_count;

#define EACH_SECTION(s, library)                                                                   \
    for (const struct section *s = (library)->sections; s < (library)->sections_end; s++)
#define EACH(type, item, library, section)                                                         \
    for (const type *item = (const type *)((library)->file + (section)->offset),                   \
                    *end = item + (section)->size / sizeof(type);                                  \
         item < end; item++)

static const char *name_of(const struct library *library, const struct section *table,
                           const struct symbol *symbol) {
    return library->file + library->sections[table->link].offset + symbol->name;
}

const char *describe_code(uintptr_t address) {
    static char text[512];
    for (const struct library *l = libraries; l <= libraries + library_count; l++) {
        uint32_t offset = address - (uintptr_t)l->image;
        if (l == libraries + COUNT(libraries) || offset >= l->size) continue;
        format(text, sizeof text, "0x%x in %s", offset, l->name);
        EACH_SECTION(table, l) {
            if (table->type != SYMBOLS) continue;
            EACH(struct symbol, symbol, l, table) {
                if (offset - symbol->value < symbol->size)
                    format(text, sizeof text, "%s+0x%x in %s", name_of(l, table, symbol),
                           offset - symbol->value, l->name);
            }
        }
        return text;
    }
    return "a service, a DMA transfer or a stray jump";
}

static void *find_service(const char *name) {
    const struct service *tables[] = {memory_services, thread_services, extended_services};
    for (size_t i = 0; i < COUNT(tables) - !settings.extended_map; i++)
        for (const struct service *service = tables[i]; service->name; service++)
            if (same_text(service->name, name) && settings.arch >= service->oldest_arch)
                return service->function;
    return NULL;
}

static bool refuse(const struct library *library, const char *why, const char *detail) {
    note("cannot load %s: %s%s", library->name, why, detail);
    return false;
}

static bool relocate(const struct library *library, const struct section *section) {
    const struct section *table = &library->sections[section->link];
    EACH(struct relocation, relocation, library, section) {
        const struct symbol *symbol =
            (const struct symbol *)(library->file + table->offset) + (relocation->info >> 8);
        unsigned type = relocation->info & 255;
        char *value = library->image + (type == RELATIVE ? 0 : symbol->value);
        if (type != ABSOLUTE && (type < GLOB_DAT || type > RELATIVE))
            return refuse(library, "it has a relocation of an unknown type", "");
        if (type != RELATIVE && !symbol->section) {
            value = find_service(name_of(library, table, symbol));
            if (!value && symbol->info >> 4 != WEAK)
                return refuse(library, "this DSP lacks ", name_of(library, table, symbol));
        }
        *(uintptr_t *)(library->image + relocation->offset) = (uintptr_t)value + relocation->addend;
    }
    return true;
}

static bool read_file(struct library *library) {
    int file = open_file(library->path, OPEN_READ);
    uint64_t size = 0;
    SYSTEM_CALL(SYS_LSEEK, file, 0, 0, &size, 2);
    const struct header *header = size < sizeof *header ? NULL : map_pages(0, size, READ, file);
    SYSTEM_CALL(SYS_CLOSE, file);
    if (!header || memcmp(header->identity, "\177ELF\1", 5) || header->machine != HEXAGON)
        return refuse(library, "it is not a Hexagon library", "");
    if (!header->section_count ||
        header->sections + (uint64_t)header->section_count * sizeof(struct section) > size)
        return refuse(library, "it is cut short, or lacks the sections that locate its code", "");
    if ((header->flags >> 4 & 15) * 10 + (header->flags & 15) > settings.arch)
        return refuse(library, "it is for a newer architecture", "");
    library->file = (const char *)header;
    library->sections = (const struct section *)(library->file + header->sections);
    library->sections_end = library->sections + header->section_count;
    return true;
}

// The linker's own table of jumps is left out: it is padded with traps.
static bool holds_code(const struct library *library, const struct section *section) {
    const struct header *header = (const struct header *)library->file;
    const char *name = library->file + library->sections[header->names].offset + section->name;
    return section->flags & EXECUTABLE && !same_text(name, ".plt");
}

static bool load(struct library *library) {
    if (!read_file(library)) return false;
    const struct header *header = (const struct header *)library->file;
    const struct segment *segments = (const struct segment *)(library->file + header->segments);
    const struct segment *loads[2];
    size_t count = 0, sites = 0;
    for (size_t i = 0; i < header->segment_count; i++)
        if (segments[i].type == LOAD) loads[count++ % 2] = &segments[i];
    if (count != 2 || (loads[1]->offset | loads[1]->address) % 4096)
        return refuse(library, "it needs two LOAD segments, the second on a 4 KiB line", "");
    EACH_SECTION(s, library) {
        if (holds_code(library, s))
            sites += count_sites((const uint32_t *)(library->file + s->offset), s->size / 4);
    }
    // Data gets pages apart from code, or QEMU would translate the code again after each store.
    size_t lead = ROUND_UP(loads[1]->address, PAGE) - loads[1]->address;
    size_t stub_bytes = ROUND_UP(sites * MOST_STUB_BYTES, PAGE);
    library->size = loads[1]->address + loads[1]->size;
    char *pages = map_pages(0, stub_bytes + lead + library->size, READ | WRITE, -1);
    if (!pages) return refuse(library, "it is too large", "");
    library->image = pages + stub_bytes + lead;
    for (size_t i = 0; i < count; i++)
        memcpy(library->image + loads[i]->address, library->file + loads[i]->offset,
               loads[i]->file_size);
    uint32_t *stubs = (uint32_t *)pages;
    EACH_SECTION(s, library) {
        if (s->type == RELOCATIONS && !relocate(library, s)) return false;
        if (holds_code(library, s))
            stubs = patch((uint32_t *)(library->image + s->address), s->size / 4, stubs);
    }
    SYSTEM_CALL(SYS_MPROTECT, pages, library->image + loads[1]->address - pages, READ | EXECUTE);
    EACH_SECTION(s, library) {
        for (size_t i = 0; s->type == CONSTRUCTORS && i < s->size / 4; i++)
            ((void (**)(void))(library->image + s->address))[i]();
    }
    return true;
}

static const struct library *library_at(const char *path) {
    for (size_t i = 0; i < library_count; i++)
        if (same_text(libraries[i].path, path)) return &libraries[i];
    if (library_count == COUNT(libraries)) return NULL;
    struct library *library = &libraries[library_count];
    library->name = library->path + format(library->path, sizeof library->path, "%s", path);
    while (library->name[-1] != '/') library->name--;
    return load(library) ? &libraries[library_count++] : NULL;
}

void *load_entry(const char *path, const char *entry) {
    const struct library *library = library_at(path);
    if (!library) return NULL;
    EACH_SECTION(table, library) {
        if (table->type != DYNAMIC_SYMBOLS) continue;
        EACH(struct symbol, symbol, library, table) {
            if (symbol->section && same_text(name_of(library, table, symbol), entry))
                return library->image + symbol->value;
        }
    }
    refuse(library, "it does not export ", entry);
    return NULL;
}
