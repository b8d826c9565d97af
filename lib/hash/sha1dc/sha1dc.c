/* SHA-1 with collision detection, as an algorithm: streams and batches that feed a detector. */

#include "lib/hash/cpu.h"
#include "lib/hash/sha1dc/detector.h"

/* A detector costs about as much to finish as ten blocks do to hash, so small pieces wait. */
#define HELD_BLOCKS 32

struct sha1dc_stream {
	_Alignas(16) uint32_t chain[8];
	uint64_t total;
	size_t held_size;
	bool attacked;
	uint8_t held[(HELD_BLOCKS + 2) * SHA_BLOCK_SIZE]; /* with room for padding */
};

_Static_assert(sizeof(struct sha1dc_stream) <= HASH_STATE_SIZE, "the state must fit");

struct detecting_driver {
	struct block_driver driver;
	struct detector detector;
};

/* A kernel's @calls is the screen that logs as it hashes. The others have to stop at each block. */
static void compress_logged(struct detector *detector, const struct hash_kernel *kernel,
			    void *const chains[], const uint8_t *const blocks[], unsigned used,
			    size_t count)
{
	const uint8_t *next[HASH_MAX_LANES];

	if (kernel->calls == detector->screen) {
		detector->screen->compress(detector, chains, blocks, count);
		return;
	}
	for (size_t at = 0; at < count * SHA_BLOCK_SIZE; at += SHA_BLOCK_SIZE) {
		for (unsigned i = 0; i < kernel->lanes; i++) {
			next[i] = blocks[i] + at;
			if (i < used)
				detector_add(detector, chains[i], next[i]);
		}
		kernel->compress(chains, next, 1);
	}
}

static void absorb(struct detector *detector, struct hash_state *state, const uint8_t *blocks,
		   size_t count)
{
	void *chain = ((struct sha1dc_stream *)state->opaque)->chain;

	compress_logged(detector, state->kernel, &chain, &blocks, 1, count);
}

static void init(struct hash_state *state)
{
	struct sha1dc_stream *stream = (struct sha1dc_stream *)state->opaque;

	sha1_blocks.start(stream->chain, state->algorithm);
	stream->total = stream->held_size = 0;
	stream->attacked = false;
}

/* Absorbs what is held and the whole blocks of @data, and returns how much of that is left. */
static size_t absorb_most(struct hash_state *state, const uint8_t *data, size_t size)
{
	struct sha1dc_stream *stream = (struct sha1dc_stream *)state->opaque;
	size_t to_block_end = -stream->held_size % SHA_BLOCK_SIZE;
	struct detector detector;

	detector_init(&detector, screen_at(0));
	memcpy(stream->held + stream->held_size, data, to_block_end);
	absorb(&detector, state, stream->held, (stream->held_size + to_block_end) / SHA_BLOCK_SIZE);
	size -= to_block_end;
	absorb(&detector, state, data + to_block_end, size / SHA_BLOCK_SIZE);
	stream->held_size = 0;
	stream->attacked |= detector_finish(&detector);
	return size % SHA_BLOCK_SIZE;
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	struct sha1dc_stream *stream = (struct sha1dc_stream *)state->opaque;
	size_t left = size;

	stream->total += size;
	if (size > HELD_BLOCKS * SHA_BLOCK_SIZE - stream->held_size)
		left = absorb_most(state, data, size);
	memcpy(stream->held + stream->held_size, data + size - left, left);
	stream->held_size += left;
}

static void final(uint8_t *digest, struct hash_state *state)
{
	struct sha1dc_stream *stream = (struct sha1dc_stream *)state->opaque;
	size_t count = stream->held_size / SHA_BLOCK_SIZE;
	struct detector detector;

	count += sha_pad(stream->held + count * SHA_BLOCK_SIZE, stream->held_size % SHA_BLOCK_SIZE,
			 stream->total, stream->chain);
	detector_init(&detector, screen_at(0));
	absorb(&detector, state, stream->held, count);
	if (detector_finish(&detector) || stream->attacked)
		memset(stream->chain, 0, sizeof(stream->chain));
	sha_finish(digest, stream->chain, state->algorithm, state->kernel);
}

static void drive(struct block_driver *driver, const struct hash_kernel *kernel,
		  void *const chains[], const uint8_t *const blocks[], unsigned used, size_t count)
{
	compress_logged(&((struct detecting_driver *)driver)->detector, kernel, chains, blocks,
			used, count);
}

/* A verdict for each message would be slow, so a batch that holds an attack is hashed again. */
static void batch(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
		  const struct hash_job *jobs, size_t count)
{
	struct detecting_driver self;

	self.driver.compress = drive;
	detector_init(&self.detector, kernel->calls ? kernel->calls : screen_at(0));
	hash_in_lanes(algorithm, kernel, jobs, count, &self.driver);
	if (detector_finish(&self.detector))
		hash_in_turn(algorithm, hash_stream_kernel(algorithm), jobs, count);
}

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "avx512-x16", 16, CPU_AVX512, 7, sha1_compress_avx512, .calls = &screen_avx512 },
	{ "avx2-x8", 8, CPU_AVX2, 7, sha1_compress_avx2, .calls = &screen_avx2 },
	{ "sha-ni-x4", 4, CPU_SHA | CPU_SSE41, 4, .compress = sha1_compress_shani_x4 },
	{ "sha-ni-x3", 3, CPU_SHA | CPU_SSE41, 3, .compress = sha1_compress_shani_x3 },
	{ "sha-ni-x2", 2, CPU_SHA | CPU_SSE41, 2, .compress = sha1_compress_shani_x2 },
	{ "sha-ni", 1, CPU_SHA | CPU_SSE41, 1, .compress = sha1_compress_shani_x1 },
#endif
	{ "openssl", 1, 0, 1, .compress = sha1_compress_openssl },
};

static const struct vcs_hash sha1dc_algorithm = {
	.name = "sha1dc",
	.digest_size = 20,
	.collision_bits = 80,
	.preimage_bits = 160,
	.init = init,
	.update = update,
	.final = final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.blocks = &sha1_blocks,
	.batch = batch,
};

const struct vcs_hash *hash_sha1dc(void)
{
	return &sha1dc_algorithm;
}
