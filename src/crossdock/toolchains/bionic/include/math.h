#pragma once
#include <sys/types.h>

__BEGIN_DECLS
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)

#define __BOTH(name, ...) __FOR(double, name, __VA_ARGS__) __FOR(float, name##f, __VA_ARGS__)
#define __FOR(real, name, shape) shape(real, name);
#define __UNARY(real, name) real name(real)
#define __BINARY(real, name) real name(real, real)
#define __TO_LONG(real, name) long name(real)
#define __TO_LONG_LONG(real, name) long long name(real)
#define __SCALED(real, name) real name(real, int)

__BOTH(acos, __UNARY)
__BOTH(acosh, __UNARY)
__BOTH(asin, __UNARY)
__BOTH(asinh, __UNARY)
__BOTH(atan, __UNARY)
__BOTH(atanh, __UNARY)
__BOTH(cbrt, __UNARY)
__BOTH(ceil, __UNARY)
__BOTH(cos, __UNARY)
__BOTH(cosh, __UNARY)
__BOTH(erf, __UNARY)
__BOTH(erfc, __UNARY)
__BOTH(exp, __UNARY)
__BOTH(exp2, __UNARY)
__BOTH(expm1, __UNARY)
__BOTH(fabs, __UNARY)
__BOTH(floor, __UNARY)
__BOTH(lgamma, __UNARY)
__BOTH(log, __UNARY)
__BOTH(log10, __UNARY)
__BOTH(log1p, __UNARY)
__BOTH(log2, __UNARY)
__BOTH(nearbyint, __UNARY)
__BOTH(rint, __UNARY)
__BOTH(round, __UNARY)
__BOTH(sin, __UNARY)
__BOTH(sinh, __UNARY)
__BOTH(sqrt, __UNARY)
__BOTH(tan, __UNARY)
__BOTH(tanh, __UNARY)
__BOTH(tgamma, __UNARY)
__BOTH(trunc, __UNARY)
__BOTH(atan2, __BINARY)
__BOTH(copysign, __BINARY)
__BOTH(fdim, __BINARY)
__BOTH(fmax, __BINARY)
__BOTH(fmin, __BINARY)
__BOTH(fmod, __BINARY)
__BOTH(hypot, __BINARY)
__BOTH(nextafter, __BINARY)
__BOTH(pow, __BINARY)
__BOTH(remainder, __BINARY)
__BOTH(lrint, __TO_LONG)
__BOTH(lround, __TO_LONG)
__BOTH(llrint, __TO_LONG_LONG)
__BOTH(llround, __TO_LONG_LONG)
__BOTH(ldexp, __SCALED)
__BOTH(scalbn, __SCALED)
double fma(double, double, double);
float fmaf(float, float, float);
double frexp(double, int *);
float frexpf(float, int *);
double modf(double, double *);
float modff(float, float *);
void sincos(double, double *, double *);
void sincosf(float, float *, float *);
__END_DECLS
