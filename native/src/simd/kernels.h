/* Everything that a fixed-width path shares. Include it after a vector layer. */
#include "simd/store.h"

#include "simd/dequantize.h"
#include "simd/float.h"
#include "simd/quantized.h"
