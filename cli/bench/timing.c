#include "cli/bench/timing.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "lib/buffer.h"

/* Below a scheduler's time slice, so most turns run undisturbed and the median is one of those. */
#define TURN_SECONDS 0.001
#define MIN_ROUNDS 3
#define MAX_ROUNDS 501

struct schedule {
	uint64_t repeats;
	bool rewarm; /* one repeat is cheap enough to spend on refilling the caches */
	double samples[MAX_ROUNDS];
};

/* Knuth's MMIX generator, whose high bits are the good ones. */
static uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(*state >> 32);
}

void shuffle_indexes(size_t *order, size_t count, uint64_t seed)
{
	for (size_t i = 0; i < count; i++) {
		size_t other = next_random(&seed) % (i + 1);

		order[i] = other == i ? i : order[other];
		order[other] = i;
	}
}

void fill_with_noise(uint8_t *data, size_t size)
{
	uint64_t state = 0;

	for (size_t i = 0; i < size; i++)
		data[i] = (uint8_t)(next_random(&state) >> 24);
}

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left;
	double b = *(const double *)right;

	return (a > b) - (a < b);
}

static double median_of(double *samples, size_t count)
{
	qsort(samples, count, sizeof(*samples), compare_doubles);
	return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

struct estimate estimate_from(double *samples, size_t count)
{
	double median = median_of(samples, count);

	for (size_t i = 0; i < count; i++)
		samples[i] = fabs(samples[i] - median);
	return (struct estimate){ median, median > 0 ? median_of(samples, count) / median : 0 };
}

static double thread_seconds(void)
{
	struct timespec now = { 0 };

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* CPU time leaves out other processes' turns; the wall clock is finer and cheaper to read. */
static double time_turn(const struct trial *trial, uint64_t repeats)
{
	double cpu = thread_seconds();
	double wall = clock_seconds();

	trial->run(trial->context, repeats);
	wall = clock_seconds() - wall;
	cpu = thread_seconds() - cpu;
	return cpu > 0 ? fmin(cpu, wall) : wall;
}

static void warm_up(struct schedule *schedule, const struct trial *trial, double turn_seconds)
{
	uint64_t repeats = 1;
	double fastest = time_turn(trial, 1);

	for (;; repeats *= 2) {
		double once = time_turn(trial, repeats) / (double)repeats;

		/* A coarse clock may not have moved at all. */
		if (once > 0 && (once < fastest || fastest <= 0))
			fastest = once;
		if (fastest * (double)repeats >= turn_seconds / 4)
			break;
	}
	schedule->repeats = (uint64_t)ceil(turn_seconds / fastest);
	schedule->rewarm = fastest < TURN_SECONDS;
}

static double take_turn(const struct trial *trial, const struct schedule *schedule)
{
	if (schedule->rewarm)
		trial->run(trial->context, 1);
	return time_turn(trial, schedule->repeats) / (double)schedule->repeats;
}

/* The meter counts milliseconds since @start. */
static int show_progress(struct meter *meter, double start, struct vcs_error *err)
{
	uint64_t elapsed = (uint64_t)((clock_seconds() - start) * 1000);

	return meter_advance(meter, 0, MIN_OF(elapsed, meter->total) - meter->done, err);
}

int trials_run(struct trial *trials, size_t count, double seconds, const struct progress *progress,
	       struct vcs_error *err)
{
	struct meter meter = { progress, "Timing", (uint64_t)(seconds * 1000), 0 };
	struct schedule *schedules = array_new(count, sizeof(*schedules));
	size_t *order = array_new(count, sizeof(*order));
	/* A short run takes shorter turns rather than too few. */
	double turn_seconds = fmax(1e-5, fmin(TURN_SECONDS, seconds / (double)(count + 1) / 16));
	double start = clock_seconds();
	size_t rounds = 0;
	int rc = schedules && order ? 0 : error_no_memory(err);

	for (size_t i = 0; !rc && i < count; i++) {
		warm_up(&schedules[i], &trials[i], turn_seconds);
		rc = show_progress(&meter, start, err);
	}
	for (; !rc && rounds < MAX_ROUNDS; rounds++) {
		if (rounds >= MIN_ROUNDS && clock_seconds() - start >= seconds)
			break;
		shuffle_indexes(order, count, rounds);
		for (size_t i = 0; !rc && i < count; i++) {
			struct schedule *schedule = &schedules[order[i]];

			schedule->samples[rounds] = take_turn(&trials[order[i]], schedule);
			rc = show_progress(&meter, start, err);
		}
	}
	for (size_t i = 0; !rc && i < count; i++)
		trials[i].seconds = estimate_from(schedules[i].samples, rounds);
	free(order);
	free(schedules);
	return rc;
}
