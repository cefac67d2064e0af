// QEMU lacks HVX's float instructions and DMA, and runs some of them wrongly without a trap. So
// each is found at load time and either refused or swapped for a jump to a stub, which moves its
// operands through a model in C.
#include "simulator.h"

// Every instruction that QEMU must not see, encoded by the assembler when the simulator is built.
static const struct form {
    uint32_t mask, bits;
    const char *syntax;
} forms[] = {
#include "forms.inc"
};

// One-word packets from machine.S, with zero in the fields that are filled in here.
extern const struct {
    uint32_t enter[5], store_u[2], store_v, store_s, store_t, low[2], high[2], call;
    uint32_t load_d[2], to_predicate[5], restore[4], load_scalar_d, leave, jump;
} pieces;
extern char call_model[];

enum { PARSE_BITS = 3 << 14, ENDS_PACKET = 3 << 14, DUPLEX = 0 };

static const struct form *form_of(uint32_t word) {
    // Only these classes hold such forms: HVX arithmetic, traps, and the system's own.
    if ((word & PARSE_BITS) == DUPLEX || !(1 << (word >> 28) & (1 << 1 | 1 << 5 | 1 << 10)))
        return NULL;
    for (size_t i = 0; i < COUNT(forms); i++)
        if ((word & forms[i].mask) == forms[i].bits) return &forms[i];
    return NULL;
}

size_t count_sites(const uint32_t *code, size_t words) {
    size_t count = 0;
    for (size_t i = 0; i < words; i++) count += form_of(code[i]) != NULL;
    return count;
}

// What a form needs, worked out from its syntax on first sight.
struct recipe {
    const struct model *model;
    bool u, u_pair, v, d, d_pair, predicate, s, t, scalar_d;
};

static const struct recipe *recipe_for(const struct form *form) {
    static struct recipe recipes[COUNT(forms)];
    struct recipe *recipe = &recipes[form - forms];
    const struct model *tables[] = {float_models, dma_models};
    const char *x = form->syntax;
    for (size_t i = 0; i < COUNT(tables) && !recipe->model; i++)
        for (const struct model *model = tables[i]; model->syntax; model++)
            if (same_text(model->syntax, x) && settings.arch >= model->oldest_arch)
                *recipe = (struct recipe){model,
                                          contains(x, "Vu"),
                                          contains(x, "Vuu"),
                                          contains(x, "Vv"),
                                          contains(x, "Vd"),
                                          contains(x, "Vdd"),
                                          contains(x, "Qd"),
                                          contains(x, "Rs"),
                                          contains(x, "Rt"),
                                          contains(x, "Rd")};
    return recipe;
}

static uint32_t jump(const uint32_t *from, const uint32_t *to) {
    int32_t words = to - from;
    if (words >= 1 << 21 || words < -(1 << 21))
        fault("the library is over 8 MiB, too large to patch");
    return pieces.jump | (words & 0x1fff) << 1 | (words >> 13 & 0x1ff) << 16;
}

static uint32_t *set_register(uint32_t *out, int number, uintptr_t value) {
    *out++ = pieces.low[number] | (value & 0x3fff) | (value >> 14 & 3) << 22;
    *out++ = pieces.high[number] | (value >> 16 & 0x3fff) | value >> 30 << 22;
    return out;
}

static uint32_t *append(uint32_t *out, const uint32_t *words, size_t count) {
    memcpy(out, words, count * sizeof *words);
    return out + count;
}

static uint32_t *write_stub(uint32_t *out, const struct recipe *recipe, const uint32_t *site) {
    uint32_t d = *site & 31, middle = *site >> 8 & 31, upper = *site >> 16 & 31;
    out = append(out, pieces.enter, COUNT(pieces.enter));
    if (recipe->u) *out++ = pieces.store_u[0] | middle;
    if (recipe->u_pair) *out++ = pieces.store_u[1] | (middle ^ 1);
    if (recipe->v) *out++ = pieces.store_v | upper;
    if (recipe->s) *out++ = pieces.store_s | upper << 8;
    if (recipe->t) *out++ = pieces.store_t | middle << 8;
    out = set_register(out, 0, (uintptr_t)recipe->model->run);
    out = set_register(out, 1, (uintptr_t)call_model);
    *out++ = pieces.call;
    if (recipe->d) *out++ = pieces.load_d[0] | d;
    if (recipe->d_pair) *out++ = pieces.load_d[1] | (d ^ 1);
    if (recipe->predicate) {
        out = append(out, pieces.to_predicate, COUNT(pieces.to_predicate));
        out[-2] |= d & 3;
    }
    out = append(out, pieces.restore, COUNT(pieces.restore));
    if (recipe->scalar_d) *out++ = pieces.load_scalar_d | d;
    *out++ = pieces.leave;
    *out = jump(out, site + 1);
    return out + 1;
}

static bool ends_packet(uint32_t word) {
    return (word & PARSE_BITS) == ENDS_PACKET || (word & PARSE_BITS) == DUPLEX;
}

uint32_t *patch(uint32_t *code, size_t words, uint32_t *stubs) {
    for (uint32_t *site = code; site < code + words; site++) {
        const struct form *form = form_of(*site);
        if (!form) continue;
        const struct recipe *recipe = recipe_for(form);
        if (!recipe->model)
            fault("%s has %s, which is not modelled on v%u", describe_code((uintptr_t)site),
                  form->syntax, settings.arch);
        if (!ends_packet(*site) || (site > code && !ends_packet(site[-1])))
            fault("%s has %s in a packet with others; give it an asm statement of its own",
                  describe_code((uintptr_t)site), form->syntax);
        uint32_t *next = write_stub(stubs, recipe, site);
        *site = jump(site, stubs);
        stubs = next;
    }
    return stubs;
}
