/* Lossless conversion between GGUF rows and a tensor's panels. */
#ifndef EQ_PACK_H
#define EQ_PACK_H

#include "core/panel.h"

/* `blocks` is the whole matrix in both. */
void eq_pack_panel(eq_tensor *w, size_t panel, const uint8_t *blocks);
void eq_unpack_panel(const eq_tensor *w, size_t panel, uint8_t *blocks);

#endif
