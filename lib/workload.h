#ifndef LIB_WORKLOAD_H
#define LIB_WORKLOAD_H

/*
 * Measures how much of a job's CPU time more threads could share. A parallel stage cannot be
 * shorter than its longest task, nor than any of its lanes; the rest of its time counts as shared.
 * Whatever runs outside a stage does not. Each call takes NULL, and then does nothing.
 */

#include <stdatomic.h>
#include <stdint.h>

/* A lane is a series of steps that must run one after another, on whichever threads. */
#define WORKLOAD_LANES 3

/* Zero-initialise. Times are nanoseconds of CPU. */
struct workload {
	uint64_t shared;
	uint64_t stage_start;
	atomic_uint_fast64_t longest_task;
	atomic_uint_fast64_t lanes[WORKLOAD_LANES];
};

/* Stages do not nest. */
void workload_begin_stage(struct workload *workload);
void workload_end_stage(struct workload *workload);

/* The calling thread's CPU time, for the @start of the calls below. */
uint64_t workload_clock(const struct workload *workload);
void workload_note_task(struct workload *workload, uint64_t start);
void workload_note_step(struct workload *workload, unsigned lane, uint64_t start);

#endif
