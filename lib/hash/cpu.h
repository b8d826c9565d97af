#ifndef LIB_HASH_CPU_H
#define LIB_HASH_CPU_H

#include <stdbool.h>

enum cpu_feature {
	CPU_SSE41 = 1 << 0, /* with SSSE3 */
	CPU_AVX2 = 1 << 1,  /* with BMI1 and BMI2 */
	CPU_SHA = 1 << 2,
	CPU_NEON = 1 << 3,
	CPU_AVX512 = 1 << 4, /* F, BW, DQ and VL */
};

/*
 * Whether all of @features are present and not listed in VCS_CPU_DISABLE, which is read once.
 * That variable governs our kernels only: OpenSSL looks at the CPU itself.
 */
bool cpu_has(unsigned features);

/* The features in a list such as "sha,avx2" or "all". Other CPUs' names are passed over. */
unsigned cpu_parse_features(const char *list);

#endif
