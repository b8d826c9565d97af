#include "lib/deflate_short.h"

#include "lib/compiler.h"

#define HASH_BITS 11
#define MIN_MATCH 4
#define MAX_MATCH 257 /* one short of the format's, whose 258 has a code apart */

#define END_OF_BLOCK 256
#define LITLEN_SYMBOLS 286
#define DISTANCE_SYMBOLS 30
#define PRECODE_SYMBOLS 19
#define MAX_CODE_LENGTH 15
#define MAX_PRECODE_LENGTH 7
#define SYMBOL_BITS 9
#define SORT_BUCKETS 64

/* A symbol of some alphabet, and the extra bits that follow its codeword. */
struct symbol {
	uint8_t value;
	uint8_t extra_count;
	uint16_t extra;
};

struct short_match {
	uint16_t start;
	uint16_t end;
	struct symbol length; /* counted from END_OF_BLOCK + 1 */
	struct symbol distance;
};

struct code {
	uint16_t counts[LITLEN_SYMBOLS];
	uint8_t lengths[LITLEN_SYMBOLS];
	uint16_t words[LITLEN_SYMBOLS];
	unsigned size; /* up to the last symbol that is used */
};

struct bits {
	uint8_t *next;
	uint64_t pending;
	unsigned count;
};

/* Lengths and distances both take 2^@mantissa_bits symbols for each power of two. */
static struct symbol split(unsigned value, unsigned mantissa_bits)
{
	unsigned width = 31 - (unsigned)__builtin_clz(value | 1U << mantissa_bits);
	unsigned extra_count = width - mantissa_bits;

	return (struct symbol){ (uint8_t)((extra_count << mantissa_bits) + (value >> extra_count)),
				(uint8_t)extra_count,
				(uint16_t)(value & ((1U << extra_count) - 1)) };
}

/* Greedy, against the last place where the same four bytes may have been. */
static size_t find_matches(struct short_match *matches, struct code *litlen, struct code *distance,
			   struct span in)
{
	uint16_t last_seen[1 << HASH_BITS] = { 0 };
	size_t count = 0, at = 1;

	litlen->counts[in.data[0]]++;
	while (at + MIN_MATCH <= in.size) {
		uint32_t word = load_le32(in.data + at);
		uint16_t *slot = &last_seen[word * 0x9e3779b1U >> (32 - HASH_BITS)];
		size_t from = *slot, length = MIN_MATCH, most = MIN_OF(in.size - at, MAX_MATCH);
		struct short_match *match = &matches[count];

		*slot = (uint16_t)at;
		if (load_le32(in.data + from) != word) {
			litlen->counts[in.data[at++]]++;
			continue;
		}
		while (length < most && in.data[from + length] == in.data[at + length])
			length++;
		*match = (struct short_match){ (uint16_t)at, (uint16_t)(at + length),
					       split((unsigned)length - 3, 2),
					       split((unsigned)(at - from) - 1, 1) };
		litlen->counts[END_OF_BLOCK + 1 + match->length.value]++;
		distance->counts[match->distance.value]++;
		at += length;
		count++;
	}
	while (at < in.size)
		litlen->counts[in.data[at++]]++;
	litlen->counts[END_OF_BLOCK]++;
	return count;
}

/* Lists the used symbols in order, and in @keys by rising count; returns how many there are. */
static unsigned sort_symbols(uint32_t *keys, uint16_t *used, const struct code *code, unsigned size)
{
	uint16_t starts[SORT_BUCKETS + 1] = { 0 };
	unsigned count = 0;

	for (unsigned symbol = 0; symbol < size; symbol++) {
		used[count] = (uint16_t)symbol;
		count += code->counts[symbol] > 0;
	}
	for (unsigned i = 0; i < count; i++)
		starts[MIN_OF(code->counts[used[i]], SORT_BUCKETS - 1) + 1]++;
	for (unsigned bucket = 1; bucket < SORT_BUCKETS; bucket++)
		starts[bucket] += starts[bucket - 1];
	for (unsigned i = 0; i < count; i++)
		keys[starts[MIN_OF(code->counts[used[i]], SORT_BUCKETS - 1)]++] =
			(uint32_t)code->counts[used[i]] << SYMBOL_BITS | used[i];
	/* Only the last bucket is out of order, and it holds few. */
	for (unsigned i = starts[SORT_BUCKETS - 2] + 1U; i < count; i++) {
		uint32_t key = keys[i];
		unsigned at = i;

		for (; at && keys[at - 1] > key; at--)
			keys[at] = keys[at - 1];
		keys[at] = key;
	}
	return count;
}

/*
 * Huffman's algorithm on sorted leaves: inner nodes are made in rising weight, so two queues do
 * for a heap. Counts are divided by 2^@flattening. Returns the longest length.
 */
static unsigned assign_lengths(struct code *code, const uint32_t *keys, unsigned count,
			       unsigned flattening)
{
	uint16_t weights[2 * LITLEN_SYMBOLS] = { 0 }, parents[2 * LITLEN_SYMBOLS] = { 0 };
	uint16_t *depths = weights;
	unsigned leaf = 0, inner = count + 1, root = 2 * count - 1, longest = 0;

	for (unsigned i = 0; i < count; i++)
		weights[i] = (uint16_t)((((keys[i] >> SYMBOL_BITS) - 1) >> flattening) + 1);
	weights[count] = UINT16_MAX; /* ends the leaves, as the node being made ends the others */
	for (unsigned node = count + 1; node <= root; node++) {
		unsigned weight = 0;

		weights[node] = UINT16_MAX;
		for (int child = 0; child < 2; child++) {
			bool takes_leaf = weights[leaf] <= weights[inner];
			unsigned taken = takes_leaf ? leaf : inner;

			leaf += takes_leaf;
			inner += !takes_leaf;
			weight += weights[taken];
			parents[taken] = (uint16_t)node;
		}
		weights[node] = (uint16_t)weight;
	}
	depths[root] = 0;
	for (unsigned node = root - 1; node > count; node--)
		depths[node] = depths[parents[node]] + 1;
	for (unsigned i = 0; i < count; i++) {
		unsigned length = depths[parents[i]] + 1U;

		code->lengths[keys[i] & ((1U << SYMBOL_BITS) - 1)] = (uint8_t)length;
		longest = MAX_OF(longest, length);
	}
	return longest;
}

/* Codewords are sent from their highest bit, and everything else from its lowest. */
static uint16_t reverse_bits(unsigned word, unsigned length)
{
	word = (word & 0x5555) << 1 | (word >> 1 & 0x5555);
	word = (word & 0x3333) << 2 | (word >> 2 & 0x3333);
	word = (word & 0x0f0f) << 4 | (word >> 4 & 0x0f0f);
	return (uint16_t)(__builtin_bswap16((uint16_t)word) >> (16 - length));
}

static void build_code(struct code *code, unsigned size, unsigned max_length)
{
	unsigned next_words[MAX_CODE_LENGTH + 2] = { 0 }, count, flattening = 0;
	uint16_t used[LITLEN_SYMBOLS];
	uint32_t keys[LITLEN_SYMBOLS];

	/* A complete code has at least two words. */
	while ((count = sort_symbols(keys, used, code, size)) < 2)
		code->counts[code->counts[0] > 0] = 1;
	while (assign_lengths(code, keys, count, flattening) > max_length)
		flattening++;
	for (unsigned i = 0; i < count; i++)
		next_words[code->lengths[used[i]] + 1] += 2;
	for (unsigned length = 2; length <= max_length; length++)
		next_words[length] += 2 * next_words[length - 1];
	for (unsigned i = 0; i < count; i++) {
		unsigned length = code->lengths[used[i]];

		code->words[used[i]] = reverse_bits(next_words[length]++, length);
	}
	code->size = used[count - 1] + 1U;
}

static ALWAYS_INLINE void put(struct bits *out, unsigned value, unsigned count)
{
	out->pending |= (uint64_t)value << out->count;
	out->count += count;
	store_le64(out->next, out->pending);
	out->next += out->count / 8;
	out->pending >>= out->count & ~7U;
	out->count &= 7;
}

static ALWAYS_INLINE void put_symbol(struct bits *out, const struct code *code, unsigned first,
				     struct symbol symbol)
{
	unsigned length = code->lengths[first + symbol.value];

	put(out, code->words[first + symbol.value] | (unsigned)symbol.extra << length,
	    length + symbol.extra_count);
}

/* Appends the lengths of @code to @items, with runs of zeros shortened. */
static size_t describe_code(struct symbol *items, struct code *precode, const struct code *code)
{
	size_t count = 0;

	for (unsigned at = 0, run; at < code->size; at += run) {
		for (run = 0; run < 138 && !code->lengths[at + run];)
			run++;
		if (run >= 11) {
			items[count] = (struct symbol){ 18, 7, (uint16_t)(run - 11) };
		} else if (run >= 3) {
			items[count] = (struct symbol){ 17, 3, (uint16_t)(run - 3) };
		} else {
			items[count] = (struct symbol){ .value = code->lengths[at] };
			run = 1;
		}
		precode->counts[items[count++].value]++;
	}
	return count;
}

static void put_header(struct bits *out, const struct code *litlen, const struct code *distance)
{
	static const uint8_t order[PRECODE_SYMBOLS] = { 16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
							11, 4,	12, 3, 13, 2, 14, 1, 15 };
	struct symbol items[LITLEN_SYMBOLS + DISTANCE_SYMBOLS];
	struct code precode = { 0 };
	size_t count = describe_code(items, &precode, litlen);
	unsigned sent = PRECODE_SYMBOLS;

	count += describe_code(items + count, &precode, distance);
	build_code(&precode, PRECODE_SYMBOLS, MAX_PRECODE_LENGTH);
	while (sent > 4 && !precode.lengths[order[sent - 1]])
		sent--;
	put(out, 1 | 2 << 1, 3); /* the final block, with its own codes */
	put(out, litlen->size - (END_OF_BLOCK + 1), 5);
	put(out, distance->size - 1, 5);
	put(out, sent - 4, 4);
	for (unsigned i = 0; i < sent; i++)
		put(out, precode.lengths[order[i]], 3);
	for (size_t i = 0; i < count; i++)
		put_symbol(out, &precode, 0, items[i]);
}

size_t deflate_short(uint8_t *out, struct span in)
{
	struct short_match matches[DEFLATE_SHORT_MAX_SIZE / MIN_MATCH];
	struct code litlen = { 0 }, distance = { 0 };
	size_t count = find_matches(matches, &litlen, &distance, in);
	struct bits header = { .next = out }, body;

	build_code(&litlen, LITLEN_SYMBOLS, MAX_CODE_LENGTH);
	build_code(&distance, DISTANCE_SYMBOLS, MAX_CODE_LENGTH);
	put_header(&header, &litlen, &distance);
	body = header; /* a copy whose address never escapes can stay in registers */
	for (size_t i = 0, at = 0; i <= count; i++) {
		for (size_t end = i < count ? matches[i].start : in.size; at < end; at++)
			put(&body, litlen.words[in.data[at]], litlen.lengths[in.data[at]]);
		if (i < count) {
			put_symbol(&body, &litlen, END_OF_BLOCK + 1, matches[i].length);
			put_symbol(&body, &distance, 0, matches[i].distance);
			at = matches[i].end;
		}
	}
	put(&body, litlen.words[END_OF_BLOCK], litlen.lengths[END_OF_BLOCK]);
	return (size_t)(body.next - out) + (body.count > 0);
}
