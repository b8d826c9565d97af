#include "lib/hash/sha1dc/detector.h"

#include "lib/hash/cpu.h"

#define VECTOR_ROW(step, ...) { step, { __VA_ARGS__ } },

static const struct {
	unsigned meeting_step;
	uint32_t difference[SHA1_BLOCK_WORDS];
} vectors[VECTOR_COUNT] = { EACH_VECTOR(VECTOR_ROW) };

static const struct screen *const screens[] = {
#ifdef __x86_64__
	&screen_avx512,
	&screen_avx2,
#elif defined(__aarch64__)
	&screen_neon,
#endif
	&screen_portable,
};

const struct screen *screen_at(size_t index)
{
	for (size_t i = 0; i < ARRAY_SIZE(screens); i++) {
		if (cpu_has(screens[i]->needs) && !index--)
			return screens[i];
	}
	return NULL;
}

void detector_init(struct detector *detector, const struct screen *screen)
{
	detector->screen = screen;
	detector->rows = detector->waiting = detector->suspects.count = 0;
	detector->suspects.lanes = screen->lanes;
	detector->attacked = false;
}

static void try_suspects(struct detector *detector)
{
	detector->screen->recompress(&detector->suspects);
	detector->attacked |= suspects_collide(&detector->suspects);
	detector->suspects.count = 0;
}

/* In a plane, a group's rows take turns within each lane. */
static void add_suspect(struct detector *detector, size_t vector, size_t position)
{
	struct suspects *suspects = &detector->suspects;
	size_t lanes = suspects->lanes, to = suspects->count;
	size_t lane = position / GROUP_ROWS & (lanes - 1);
	size_t row_start = (position & -(GROUP_ROWS * lanes)) + position % GROUP_ROWS * lanes;
	const uint32_t *entry = detector->log + row_start * ENTRY_WORDS + lane;

	for (size_t i = 0; i < ENTRY_WORDS; i++)
		suspects->entries[i * lanes + to] = entry[i * lanes];
	for (size_t i = 0; i < SHA1_BLOCK_WORDS; i++)
		suspects->differences[i * lanes + to] = vectors[vector].difference[i];
	suspects->meets_late[to] = -(uint32_t)(vectors[vector].meeting_step == 65);
	if (++suspects->count == lanes)
		try_suspects(detector);
}

static void screen_log(struct detector *detector)
{
	enum {
		WORDS = LOG_ENTRIES / 64
	};
	const uint8_t *passed = (const uint8_t *)detector->passed;
	size_t entries = (size_t)detector->rows * detector->screen->lanes, count = 0;
	uint8_t hits[VECTOR_COUNT * WORDS];

	detector->screen->test(detector);
	/* Few words have a bit set, and a branch on each would often be mispredicted. */
	for (size_t word = 0; word * 64 < entries; word++) {
		for (size_t at = word; at < ARRAY_SIZE(hits); at += WORDS) {
			hits[count] = (uint8_t)at;
			count += load_le64(passed + 8 * at) != 0;
		}
	}
	for (size_t i = 0; i < count; i++) {
		size_t at = hits[i];

		for (uint64_t bits = load_le64(passed + 8 * at); bits; bits &= bits - 1)
			add_suspect(detector, at / WORDS,
				    at % WORDS * 64 + (size_t)__builtin_ctzll(bits));
	}
	detector->rows = 0;
}

void detector_row_logged(struct detector *detector)
{
	if (++detector->rows % GROUP_ROWS)
		return;
	detector->screen->slice(detector);
	if (detector->rows * detector->screen->lanes == LOG_ENTRIES)
		screen_log(detector);
}

/* Zeros fail every vector's conditions, so they fill up the last row, group and word of a plane. */
static void fill_up_log(struct detector *detector)
{
	size_t lanes = detector->screen->lanes, row_words = SCREENED_WORDS * lanes, bytes;

	if (detector->waiting) {
		size_t spare = lanes - detector->waiting;

		memset(detector->waiting_blocks[detector->waiting], 0, spare * SHA_BLOCK_SIZE);
		detector->screen->log_waiting(detector);
	}
	while (detector->rows % GROUP_ROWS) {
		memset(detector->group + detector->rows % GROUP_ROWS * row_words, 0,
		       row_words * sizeof(uint32_t));
		detector_row_logged(detector);
	}
	for (bytes = detector->rows * lanes / 8; bytes % 8; bytes += 2) {
		for (size_t i = 0; i < PLANE_COUNT; i++)
			memset(&detector->planes[i][bytes], 0, 2);
	}
}

bool detector_finish(struct detector *detector)
{
	fill_up_log(detector);
	if (detector->rows)
		screen_log(detector);
	if (detector->suspects.count)
		try_suspects(detector);
	return detector->attacked;
}
