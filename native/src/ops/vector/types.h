/* The operators' vectors: LANES lanes in the compiler's own vector types, so that arithmetic is
 * written with C's operators. Their files are compiled to fuse a * b + c. */
#include "ops/dispatch.h"

#define VECTOR_OF(type) type __attribute__((vector_size(LANES * sizeof(type))))
typedef VECTOR_OF(float) vfloat;
typedef VECTOR_OF(int32_t) vint; /* a comparison gives -1 in the lanes where it holds */
typedef VECTOR_OF(uint32_t) vbits;
typedef VECTOR_OF(uint16_t) vshort;
typedef VECTOR_OF(double) vdouble;
