#include "objects/repo/index/ewah.h"

#define WORD_BITS 64

/* Each marker word stands for a run of equal words, and counts the literal ones after it. */
#define MARKER_RUN_BIT(marker) ((marker)&1)
#define MARKER_RUN_WORDS(marker) (((marker) >> 1) & UINT32_MAX)
#define MARKER_LITERAL_WORDS(marker) ((marker) >> 33)

struct bitmap {
	bool *bits;
	size_t count;
	uint64_t position;
};

static bool put_word(struct bitmap *bitmap, uint64_t word)
{
	for (; word; word &= word - 1) {
		uint64_t bit = bitmap->position + (uint64_t)__builtin_ctzll(word);

		if (bit >= bitmap->count)
			return false;
		bitmap->bits[bit] = true;
	}
	bitmap->position += WORD_BITS;
	return true;
}

static bool put_run(struct bitmap *bitmap, uint64_t marker)
{
	uint64_t words = MARKER_RUN_WORDS(marker);

	if (!MARKER_RUN_BIT(marker)) {
		/* Any position past the end is as good as another, and this one cannot overflow. */
		bitmap->position += words * WORD_BITS;
		if (bitmap->position > bitmap->count)
			bitmap->position = bitmap->count;
		return true;
	}
	for (; words; words--)
		if (!put_word(bitmap, UINT64_MAX))
			return false;
	return true;
}

bool cursor_take_ewah(bool *bits, size_t count, struct span *in)
{
	struct bitmap bitmap = { .count = count };
	uint32_t bit_count, word_count, last_marker;
	struct span rest = *in, words;
	uint64_t marker, word;

	bitmap.bits = bits;
	if (!cursor_take_be32(&bit_count, &rest) || !cursor_take_be32(&word_count, &rest) ||
	    word_count > rest.size / sizeof(word) ||
	    !cursor_take(&words, &rest, word_count * sizeof(word)) ||
	    !cursor_take_be32(&last_marker, &rest))
		return false;
	while (cursor_take_be64(&marker, &words)) {
		if (!put_run(&bitmap, marker))
			return false;
		for (uint64_t left = MARKER_LITERAL_WORDS(marker); left; left--)
			if (!cursor_take_be64(&word, &words) || !put_word(&bitmap, word))
				return false;
	}
	*in = rest;
	return true;
}
