// The scalar functions that come with the compiler's helper routines.
#pragma once

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define signbit(x) __builtin_signbit(x)

float ceilf(float);
double ceil(double);
float cosf(float);
double cos(double);
float expf(float);
double exp(double);
float exp2f(float);
double exp2(double);
float fabsf(float);
double fabs(double);
float floorf(float);
double floor(double);
float logf(float);
double log(double);
float log10f(float);
double log10(double);
float log2f(float);
double log2(double);
float roundf(float);
double round(double);
float sinf(float);
double sin(double);
float sqrtf(float);
double sqrt(double);
float tanf(float);
double tan(double);
float truncf(float);
double trunc(double);
float fmaxf(float, float);
double fmax(double, double);
float fminf(float, float);
double fmin(double, double);
float fmodf(float, float);
double fmod(double, double);
