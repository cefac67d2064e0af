/* The checks of `selftest`. Each describes its first failure in `error`. */
#ifndef EQ_CHECKS_H
#define EQ_CHECKS_H

#include "backend/backend.h"

/* Against answers worked out elsewhere. */
eq_status eq_check_known_answers(const eq_backend *backend, const eq_format *f, eq_error *error);
/* Quantizing, which is the same on every path, comes back close to its input. */
eq_status eq_check_quantizer(const eq_format *f, eq_error *error);
/* Against the reference path, on odd shapes and extreme values. */
eq_status eq_check_against_reference(const eq_backend *backend, const eq_format *f, bool full,
                                     eq_error *error);

#endif
