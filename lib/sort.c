/*
 * Most significant digit first: ids differ early, so two or three passes leave runs that are short
 * enough for insertion. Each pass starts at the highest bit in which its keys differ.
 */

#include "lib/sort.h"

#include <stdlib.h>
#include <string.h>

#include "lib/parallel.h"

#define DIGIT_BITS 8
#define RADIX (1U << DIGIT_BITS)
#define INSERTION_LIMIT 40
/* With fewer items than this to work on, a thread costs more than it saves. */
#define ITEMS_PER_THREAD 32768

static void insertion_sort(struct sort_item *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct sort_item item = items[i];
		size_t at = i;

		for (; at && items[at - 1].key > item.key; at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

static uint64_t differing_bits(const struct sort_item *items, size_t count)
{
	uint64_t bits = 0;

	for (size_t i = 1; i < count; i++)
		bits |= items[i].key ^ items[0].key;
	return bits;
}

static unsigned top_digit_shift(uint64_t bits)
{
	unsigned width = 64 - (unsigned)__builtin_clzll(bits);

	return width > DIGIT_BITS ? width - DIGIT_BITS : 0;
}

static void count_digits(size_t *counts, const struct sort_item *items, size_t count,
			 unsigned shift)
{
	for (size_t i = 0; i < count; i++)
		counts[(items[i].key >> shift) % RADIX]++;
}

/* Turns the counts of consecutive slices into the places where their items go. */
static void counts_to_places(size_t (*counts)[RADIX], size_t slices)
{
	size_t place = 0;

	for (size_t digit = 0; digit < RADIX; digit++) {
		for (size_t slice = 0; slice < slices; slice++) {
			size_t count = counts[slice][digit];

			counts[slice][digit] = place;
			place += count;
		}
	}
}

static void scatter(struct sort_item *to, size_t *places, const struct sort_item *items,
		    size_t count, unsigned shift)
{
	for (size_t i = 0; i < count; i++)
		to[places[(items[i].key >> shift) % RADIX]++] = items[i];
}

/* Each level settles a digit, so there are at most eight. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void sort_run(struct sort_item *items, struct sort_item *scratch, size_t count)
{
	size_t places[RADIX];
	uint64_t bits;
	unsigned shift;

	if (count <= INSERTION_LIMIT) {
		insertion_sort(items, count);
		return;
	}
	bits = differing_bits(items, count);
	if (!bits)
		return;
	shift = top_digit_shift(bits);
	memset(places, 0, sizeof(places));
	count_digits(places, items, count, shift);
	counts_to_places(&places, 1);
	scatter(scratch, places, items, count, shift);
	memcpy(items, scratch, count * sizeof(*items));
	for (size_t digit = 0, start = 0; digit < RADIX; start = places[digit++])
		if (places[digit] - start > 1)
			sort_run(items + start, scratch + start, places[digit] - start);
}

/* The first pass, a slice of the items for each thread; then a digit's run at a time. */
struct shared_sort {
	struct sort_item *items;
	struct sort_item *scratch;
	size_t count;
	size_t slices;
	unsigned shift;
	size_t (*places)[RADIX];
};

static const struct sort_item *slice_of(size_t *count, const struct shared_sort *sort, size_t slice)
{
	size_t step = sort->count / sort->slices;

	*count = slice + 1 < sort->slices ? step : sort->count - slice * step;
	return sort->items + slice * step;
}

static int count_slice(void *context, UNUSED unsigned worker, size_t slice,
		       UNUSED struct vcs_error *err)
{
	struct shared_sort *sort = context;
	size_t count;
	const struct sort_item *items = slice_of(&count, sort, slice);

	count_digits(sort->places[slice], items, count, sort->shift);
	return 0;
}

static int scatter_slice(void *context, UNUSED unsigned worker, size_t slice,
			 UNUSED struct vcs_error *err)
{
	struct shared_sort *sort = context;
	size_t count;
	const struct sort_item *items = slice_of(&count, sort, slice);

	scatter(sort->scratch, sort->places[slice], items, count, sort->shift);
	return 0;
}

static int sort_digit(void *context, UNUSED unsigned worker, size_t digit,
		      UNUSED struct vcs_error *err)
{
	struct shared_sort *sort = context;
	const size_t *ends = sort->places[sort->slices - 1];
	size_t start = digit ? ends[digit - 1] : 0, count = ends[digit] - start;

	sort_run(sort->scratch + start, sort->items + start, count);
	memcpy(sort->items + start, sort->scratch + start, count * sizeof(*sort->items));
	return 0;
}

static int sort_on_threads(struct shared_sort *sort, struct vcs_error *err)
{
	uint64_t bits = differing_bits(sort->items, sort->count);
	unsigned threads = (unsigned)sort->slices;
	int rc;

	if (!bits)
		return 0;
	sort->shift = top_digit_shift(bits);
	sort->places = parallel_state_new(threads, sizeof(*sort->places));
	if (!sort->places)
		return error_no_memory(err);
	rc = parallel_for(threads, sort->slices, count_slice, sort, err);
	if (!rc) {
		counts_to_places(sort->places, sort->slices);
		rc = parallel_for(threads, sort->slices, scatter_slice, sort, err);
	}
	if (!rc)
		rc = parallel_for(threads, RADIX, sort_digit, sort, err);
	free(sort->places);
	return rc;
}

int sort_by_key(struct sort_item *items, size_t count, unsigned threads, struct vcs_error *err)
{
	struct shared_sort sort = {
		.items = items,
		.count = count,
		.slices = MIN_OF(threads, count / ITEMS_PER_THREAD),
	};
	int rc = 0;

	if (count <= INSERTION_LIMIT) {
		insertion_sort(items, count);
		return 0;
	}
	sort.scratch = malloc(count * sizeof(*items));
	if (!sort.scratch)
		return error_no_memory(err);
	if (sort.slices > 1)
		rc = sort_on_threads(&sort, err);
	else
		sort_run(items, sort.scratch, count);
	free(sort.scratch);
	return rc;
}
