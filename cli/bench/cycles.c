#include "cli/bench/cycles.h"

#include <stdbool.h>
#include <unistd.h>

#include "cli/bench/timing.h"
#include "lib/system/system.h"

#if defined(__x86_64__)

static uint64_t read_counter(void)
{
	uint32_t low;
	uint32_t high;

	__asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
	return (uint64_t)high << 32 | low;
}

static struct cycle_clock counter_clock(void)
{
	return (struct cycle_clock){
		"rdtsc", "cycles at the CPU's nominal frequency, whatever its actual one", 1, -1
	};
}

#elif defined(__aarch64__)

static uint64_t read_counter(void)
{
	uint64_t ticks;

	__asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
	return ticks;
}

/* The counter's rate has nothing to do with the core's, but dependent additions take a cycle. */
static struct cycle_clock counter_clock(void)
{
	enum {
		LOOPS = 256,
		ADDITIONS = 256
	};
	double samples[31];
	uint64_t sum = 1;

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		uint64_t start = read_counter();

		for (int loop = 0; loop < LOOPS; loop++)
			__asm__ volatile(".rept %c1\nadd %0, %0, %0\n.endr"
					 : "+r"(sum)
					 : "i"(ADDITIONS));
		samples[i] = (double)LOOPS * ADDITIONS / (double)MAX_OF(read_counter() - start, 1);
	}
	return (struct cycle_clock){ "cntvct", "a timer, scaled to cycles by timing additions",
				     estimate_from(samples, ARRAY_SIZE(samples)).median, -1 };
}

#else

static uint64_t read_counter(void)
{
	return (uint64_t)(clock_seconds() * 1e9);
}

static struct cycle_clock counter_clock(void)
{
	return (struct cycle_clock){ "monotonic", "nanoseconds, for want of a cycle counter", 1,
				     -1 };
}

#endif

uint64_t cycle_clock_read(const struct cycle_clock *clock)
{
	uint64_t cycles;

	if (clock->perf_fd < 0)
		return read_counter();
	return read(clock->perf_fd, &cycles, sizeof(cycles)) == sizeof(cycles) ? cycles : 0;
}

/* Some hypervisors offer a counter that never moves. */
static bool is_running(const struct cycle_clock *clock)
{
	uint64_t first = cycle_clock_read(clock);

	return cycle_clock_read(clock) > first;
}

void cycle_clock_open(struct cycle_clock *clock)
{
	*clock = (struct cycle_clock){ "perf", "the core's own cycles, in user mode", 1,
				       system_open_cycle_counter() };
	if (clock->perf_fd < 0 || !is_running(clock)) {
		cycle_clock_close(clock);
		*clock = counter_clock();
	}
}

void cycle_clock_close(struct cycle_clock *clock)
{
	if (clock->perf_fd >= 0)
		close(clock->perf_fd);
	clock->perf_fd = -1;
}
