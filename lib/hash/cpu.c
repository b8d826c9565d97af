#include "lib/hash/cpu.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/compiler.h"

/* Keeps the cached value from being zero on a CPU that has nothing. */
#define DETECTED (1U << 31)

static const struct {
	const char *name;
	unsigned features;
} names[] = {
	{ "sse4.1", CPU_SSE41 }, { "avx2", CPU_AVX2 }, { "avx512", CPU_AVX512 },
	{ "sha", CPU_SHA },	 { "neon", CPU_NEON }, { "all", ~0U },
};

#ifdef __x86_64__
#include <cpuid.h>

#define XMM_AND_YMM 0x06
#define MASKS_AND_ZMM 0xe0

static bool system_saves(unsigned registers)
{
	unsigned low, high;

	__asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
	return (low & registers) == registers;
}

static unsigned detect(void)
{
	const unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
	unsigned a, b, c, d, features = 0;
	bool avx;

	__cpuid(1, a, b, c, d);
	if ((c & bit_SSSE3) && (c & bit_SSE4_1))
		features |= CPU_SSE41;
	avx = (c & bit_AVX) && (c & bit_OSXSAVE) && system_saves(XMM_AND_YMM);

	if (!__get_cpuid_count(7, 0, &a, &b, &c, &d))
		return features;
	if (avx && (b & bit_AVX2) && (b & bit_BMI) && (b & bit_BMI2))
		features |= CPU_AVX2;
	if (avx && (b & avx512) == avx512 && system_saves(MASKS_AND_ZMM))
		features |= CPU_AVX512;
	if (b & bit_SHA)
		features |= CPU_SHA;
	return features;
}
#elif defined(__aarch64__)
static unsigned detect(void)
{
	return CPU_NEON; /* the ABI requires it */
}
#else
static unsigned detect(void)
{
	return 0;
}
#endif

unsigned cpu_parse_features(const char *list)
{
	unsigned features = 0;

	while (list && *list) {
		size_t length = strcspn(list, ", ");

		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			if (!strncasecmp(list, names[i].name, length) && !names[i].name[length])
				features |= names[i].features;
		}
		list += length;
		list += strspn(list, ", ");
	}
	return features;
}

static unsigned usable_features(void)
{
	unsigned masked = cpu_parse_features(getenv("VCS_CPU_DISABLE"));
	unsigned features = detect() & ~masked;

	/* No CPU has AVX-512 without AVX2, so masking that masks both. */
	if (!(features & CPU_AVX2))
		features &= ~CPU_AVX512;
#ifdef EMULATE_AVX512
	features |= CPU_AVX512 & ~masked;
#endif
	return features;
}

bool cpu_has(unsigned features)
{
	/* Threads that race to fill this in store the same value. */
	static atomic_uint cached;
	unsigned present;

	if (!features)
		return true;
	present = atomic_load_explicit(&cached, memory_order_relaxed);
	if (!present) {
		present = usable_features() | DETECTED;
		atomic_store_explicit(&cached, present, memory_order_relaxed);
	}
	return (present & features) == features;
}
