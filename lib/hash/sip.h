#ifndef LIB_HASH_SIP_H
#define LIB_HASH_SIP_H

/* SipHash-c-d (Aumasson and Bernstein, 2012) and the four-lane tree that Google built from it. */

#include "lib/hash/keyed.h"

#define SIP_KEY_SIZE 16
#define SIP_TREE_LANES 4
#define SIP_TREE_KEY_SIZE 32
#define SIP_TREE_PACKET_SIZE 32

static const uint64_t sip_constants[4] = { 0x736f6d6570736575, 0x646f72616e646f6d,
					   0x6c7967656e657261, 0x7465646279746573 };

/* The tree's lanes: v[i][lane] is word i of that lane's SipHash state. */
struct sip_lanes {
	uint64_t v[4][SIP_TREE_LANES];
};

struct sip_tree_calls {
	/* In the kernel, because a wide load of what narrow stores just wrote would stall. */
	void (*start)(struct sip_lanes *lanes, const uint8_t *key);
	keyed_absorb_fn *absorb24;
	keyed_absorb_fn *absorb13;
	/* Absorbs the last packet with @c rounds, then closes each lane with @d. */
	void (*close)(uint64_t hashes[SIP_TREE_LANES], const struct sip_lanes *lanes,
		      const uint8_t *packet, unsigned c, unsigned d);
};

extern const struct sip_tree_calls sip_tree_avx2;

extern const struct hash_kernel sip_kernels[1];
#ifdef __x86_64__
extern const struct hash_kernel sip_tree_kernels[2];
#else
extern const struct hash_kernel sip_tree_kernels[1];
#endif

void sip_init(struct hash_state *state, const struct hash_params *params);
void sip24_update(struct hash_state *state, const uint8_t *data, size_t size);
void sip13_update(struct hash_state *state, const uint8_t *data, size_t size);
void sip24_final(uint8_t *digest, struct hash_state *state);
void sip13_final(uint8_t *digest, struct hash_state *state);

void sip_tree_init(struct hash_state *state, const struct hash_params *params);
void sip_tree24_update(struct hash_state *state, const uint8_t *data, size_t size);
void sip_tree13_update(struct hash_state *state, const uint8_t *data, size_t size);
void sip_tree24_final(uint8_t *digest, struct hash_state *state);
void sip_tree13_final(uint8_t *digest, struct hash_state *state);

#endif
