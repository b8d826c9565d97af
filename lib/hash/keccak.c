#include "lib/hash/keccak.h"

#if defined(__x86_64__) && !defined(__BMI__)
#define HAS_AND_NOT 0
#else
#define HAS_AND_NOT 1
#endif
#define TARGET
#define KERNEL(algorithm) algorithm##_compress_portable
#include "lib/hash/keccak_scalar.h"

const uint64_t keccak_round_constants[KECCAK_ROUNDS] = {
	0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
	0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
	0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
	0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
	0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
	0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

void keccak_start(void *chain, const struct vcs_hash *algorithm UNUSED)
{
	memset(chain, 0, KECCAK_WORDS * sizeof(uint64_t));
}

size_t keccak_pad(uint8_t *tail, size_t size, size_t rate, uint8_t suffix)
{
	size_t count = size < rate ? 1 : 2;

	memset(tail + size, 0, count * rate - size);
	tail[size] = suffix;
	tail[count * rate - 1] |= 0x80;
	return count;
}

void keccak_squeeze(uint8_t *digest, size_t size, const uint64_t *chain)
{
	for (; size >= 8; size -= 8, digest += 8)
		store_le64(digest, *chain++);
	for (size_t i = 0; i < size; i++)
		digest[i] = (uint8_t)(*chain >> 8 * i);
}

void keccak_finish(uint8_t *digest, void *chain, const struct vcs_hash *algorithm,
		   const struct hash_kernel *kernel UNUSED)
{
	keccak_squeeze(digest, algorithm->digest_size, chain);
}
