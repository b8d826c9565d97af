#include "objects/worktree/status/likeness.h"

#include "lib/buffer.h"

/* All as in git: lines that collide there count as equal, and must here to give the same score. */
#define MAX_LINE_SIZE 64
#define HASH_MODULUS 107927
#define BINARY_PROBE_SIZE 8000

/* The next line or piece of one. In text, a carriage return before a line feed does not count. */
static struct sort_item take_line(struct span *in, bool is_text)
{
	uint64_t state = 0;
	uint32_t size = 0;
	uint8_t byte = 0;

	while (byte != '\n' && size < MAX_LINE_SIZE && cursor_take_byte(&byte, in)) {
		if (is_text && byte == '\r' && span_starts_with(*in, "\n"))
			continue;
		state = (state << 7 | state >> 57) + ((uint64_t)byte << 32);
		size++;
	}
	return (struct sort_item){
		((uint32_t)(state >> 32) + (uint32_t)state * 0x61) % HASH_MODULUS, size
	};
}

static int merge_equal_lines(struct line_counts *print, struct vcs_error *err)
{
	int rc = sort_by_key(print->lines, print->count, 1, err);
	size_t kept = 0;

	for (size_t i = 0; !rc && i < print->count; i++) {
		if (kept && print->lines[kept - 1].key == print->lines[i].key)
			print->lines[kept - 1].value += print->lines[i].value;
		else
			print->lines[kept++] = print->lines[i];
	}
	print->count = kept;
	return rc;
}

int line_counts_take(struct line_counts *out, struct span contents, struct vcs_error *err)
{
	bool is_text = !contents.size ||
		       !memchr(contents.data, 0, MIN_OF(contents.size, BINARY_PROBE_SIZE));
	size_t capacity = 0;
	int rc = 0;

	*out = (struct line_counts){ .size = contents.size };
	while (!rc && contents.size) {
		rc = ARRAY_RESERVE(out->lines, capacity, out->count + 1, err);
		if (!rc)
			out->lines[out->count++] = take_line(&contents, is_text);
		if (!rc && (!contents.size || out->count == (size_t)2 * HASH_MODULUS))
			rc = merge_equal_lines(out, err);
	}
	return rc;
}

bool likeness_is_possible(uint64_t a_size, uint64_t b_size, unsigned minimum)
{
	return MIN_OF(a_size, b_size) * LIKENESS_FULL >= MAX_OF(a_size, b_size) * minimum;
}

unsigned likeness_of(const struct line_counts *a, const struct line_counts *b)
{
	uint64_t common = 0;

	for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
		uint64_t a_key = a->lines[i].key, b_key = b->lines[j].key;

		if (a_key == b_key)
			common += MIN_OF(a->lines[i].value, b->lines[j].value);
		i += a_key <= b_key;
		j += b_key <= a_key;
	}
	return common ? (unsigned)(common * LIKENESS_FULL / MAX_OF(a->size, b->size)) : 0;
}
