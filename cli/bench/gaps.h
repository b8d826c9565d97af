#ifndef CLI_BENCH_GAPS_H
#define CLI_BENCH_GAPS_H

/* MinIO's bit-rot experiment: how close do the digests of slightly damaged messages come? */

#include "lib/hash/hash.h"
#include "lib/parallel.h"

/* The runs of adjacent bits in a byte: 8 of one bit, 7 of two, and so on. */
#define GAPS_RUNS 36

/*
 * Flips each run in each byte of a message of @size bytes, and counts the leading zero bits of
 * the smallest gap between the digests. @meter counts the bytes hashed, gaps_work() in all.
 */
MUST_CHECK int gaps_measure(unsigned *zero_bits, const struct vcs_hash *algorithm, size_t size,
			    unsigned threads, struct meter *meter, struct vcs_error *err);
uint64_t gaps_work(size_t size);

/* The mean of that count, were the digests random. */
double gaps_expected(const struct vcs_hash *algorithm, size_t size);

#endif
