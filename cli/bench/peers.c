/* Except for libb2 and libgit2, the calls are declared here, so that building needs no headers. */

#include "cli/bench/peers.h"

#include <stdio.h>
#include <stdlib.h>
#if HAVE_LIBB2
#include <blake2.h>
#endif

#include "cli/bench/libgit2.h"
#include "cli/bench/timing.h"
#include "cli/support/message.h"
#include "lib/dynamic.h"

#define LIBCRYPTO "libcrypto.so.3"
#define LIBHIGHWAYHASH "libhighwayhash.so.0"
#define LIBSODIUM "libsodium.so.23"

/* libhighwayhash's bits for its targets. */
#define HIGHWAY_AVX2 4
#define HIGHWAY_LAST_TARGET 16

struct peer {
	_Alignas(32) uint8_t key[32]; /* the bytes 0, 1, 2..., which our algorithms fall back on */
	const struct driver *driver;
	size_t digest_size;
	void *library;
	void *method;  /* OpenSSL's, fetched once */
	void *context; /* likewise, reused */
	void (*free_method)(void *method);
	void (*free_context)(void *context);
	union {
		int (*low_init)(void *context);
		int (*evp_init)(void *context, const void *method, const void *params);
		int (*mac_init)(void *context, const uint8_t *key, size_t size, const void *params);
	};
	int (*update)(void *context, const void *data, size_t size);
	union {
		int (*low_final)(uint8_t *digest, void *context);
		int (*evp_final)(void *context, uint8_t *digest, unsigned *size);
		int (*xof_final)(void *context, uint8_t *digest, size_t size);
		int (*mac_final)(void *context, uint8_t *digest, size_t *size, size_t room);
	};
	union {
#if HAVE_LIBB2
		__typeof__(blake2b) *b2; /* blake2s() has the same type */
#endif
		int (*generic)(uint8_t *digest, size_t digest_size, const uint8_t *data,
			       unsigned long long size, const uint8_t *key, size_t key_size);
		int (*keyed)(uint8_t *digest, const uint8_t *data, unsigned long long size,
			     const uint8_t *key);
		void (*highway)(const void *self, const void *key, const void *data, size_t size,
				void *digest);
		uint64_t (*sip)(const void *key, const void *data, uint64_t size);
	} whole;
};

/* One way of calling a library. */
struct driver {
	const char *name;
	const char *soname; /* NULL if prepare() loads it */
	bool (*prepare)(struct peer *peer, const char *symbol);
	void (*hash)(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size);
};

static bool find(void *out, const struct peer *peer, const char *symbol)
{
	return !dynamic_function(out, peer->library, symbol, NULL);
}

static bool find_joined(void *out, const struct peer *peer, const char *start, const char *end)
{
	char symbol[64];

	snprintf(symbol, sizeof(symbol), "%s%s", start, end);
	return find(out, peer, symbol);
}

static bool prepare_whole(struct peer *peer, const char *symbol)
{
	return find(&peer->whole, peer, symbol);
}

static bool prepare_low(struct peer *peer, const char *symbol)
{
	return find_joined(&peer->low_init, peer, symbol, "_Init") &&
	       find_joined(&peer->update, peer, symbol, "_Update") &&
	       find_joined(&peer->low_final, peer, symbol, "_Final");
}

static void hash_low(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size)
{
	uint64_t context[32]; /* SHA256_CTX, the largest, has 112 bytes */

	peer->low_init(context);
	peer->update(context, data, size);
	peer->low_final(digest, context);
}

/* @family is "EVP_MD" or "EVP_MAC". */
static bool fetch_method(struct peer *peer, const char *family, const char *name)
{
	void *(*fetch)(void *library_context, const char *name, const char *properties);

	if (find_joined(&fetch, peer, family, "_fetch") &&
	    find_joined(&peer->free_method, peer, family, "_free") &&
	    find_joined(&peer->free_context, peer, family, "_CTX_free"))
		peer->method = fetch(NULL, name, NULL);
	return peer->method;
}

static bool prepare_evp(struct peer *peer, const char *name)
{
	void *(*new_context)(void);

	if (fetch_method(peer, "EVP_MD", name) && find(&new_context, peer, "EVP_MD_CTX_new"))
		peer->context = new_context();
	return peer->context && find(&peer->evp_init, peer, "EVP_DigestInit_ex2") &&
	       find(&peer->update, peer, "EVP_DigestUpdate") &&
	       find(&peer->evp_final, peer, "EVP_DigestFinal_ex");
}

static void hash_evp(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size)
{
	peer->evp_init(peer->context, peer->method, NULL);
	peer->update(peer->context, data, size);
	peer->evp_final(peer->context, digest, NULL);
}

static bool prepare_xof(struct peer *peer, const char *name)
{
	return prepare_evp(peer, name) && find(&peer->xof_final, peer, "EVP_DigestFinalXOF");
}

static void hash_xof(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size)
{
	peer->evp_init(peer->context, peer->method, NULL);
	peer->update(peer->context, data, size);
	peer->xof_final(peer->context, digest, peer->digest_size);
}

static bool prepare_mac(struct peer *peer, const char *name)
{
	void *(*new_context)(void *method);

	if (fetch_method(peer, "EVP_MAC", name) && find(&new_context, peer, "EVP_MAC_CTX_new"))
		peer->context = new_context(peer->method);
	return peer->context && find(&peer->mac_init, peer, "EVP_MAC_init") &&
	       find(&peer->update, peer, "EVP_MAC_update") &&
	       find(&peer->mac_final, peer, "EVP_MAC_final");
}

static void hash_mac(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size)
{
	size_t written;

	peer->mac_init(peer->context, peer->key, sizeof(peer->key), NULL);
	peer->update(peer->context, data, size);
	peer->mac_final(peer->context, digest, &written, peer->digest_size);
}

#if HAVE_LIBB2
static void hash_b2(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size)
{
	peer->whole.b2(digest, data, NULL, peer->digest_size, size, 0);
}

static const struct driver b2 = { "libb2.so", "libb2.so.1", prepare_whole, hash_b2 };
#endif

static bool prepare_git2(UNUSED struct peer *peer, UNUSED const char *symbol)
{
	return !libgit2_load(NULL);
}

/* It hashes only objects, so each message has a blob's header before it. */
static void hash_git2(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size)
{
	struct vcs_oid id;

	libgit2_object_id(&id, VCS_OBJECT_BLOB, span_of(data, size));
	memcpy(digest, id.bytes, peer->digest_size);
}

/* Until sodium_init() has run, libsodium uses its portable code. */
static bool prepare_sodium(struct peer *peer, const char *symbol)
{
	int (*init)(void);

	return find(&init, peer, "sodium_init") && init() >= 0 && prepare_whole(peer, symbol);
}

static void hash_generic(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size)
{
	peer->whole.generic(digest, peer->digest_size, data, size, NULL, 0);
}

static void hash_keyed(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size)
{
	peer->whole.keyed(digest, data, size, peer->key);
}

static unsigned highway_targets(const struct peer *peer)
{
	unsigned (*supported)(void);

	return find(&supported, peer, "_ZN11highwayhash15InstructionSets9SupportedEv") ?
		       supported() :
		       1;
}

/* Its C interface has only 64-bit results, so this takes HighwayHash<TARGET>::operator(). */
static bool prepare_highway(struct peer *peer, const char *result_type)
{
	unsigned targets = highway_targets(peer);
	char symbol[96];

	for (unsigned target = HIGHWAY_LAST_TARGET; target; target >>= 1) {
		snprintf(symbol, sizeof(symbol),
			 "_ZNK11highwayhash11HighwayHashILj%uEEclERA4_KmPKcmP%s", target,
			 result_type);
		if (targets & target && prepare_whole(peer, symbol))
			return true;
	}
	return false;
}

static void hash_highway(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size)
{
	peer->whole.highway(peer, peer->key, data, size, digest);
}

static bool prepare_sip_tree(struct peer *peer, const char *symbol)
{
	return find_joined(&peer->whole, peer, highway_targets(peer) & HIGHWAY_AVX2 ? "" : "Scalar",
			   symbol);
}

static void hash_sip(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size)
{
	store_le64(digest, peer->whole.sip(peer->key, data, size));
}

static const struct driver low = { "libcrypto.so/low", LIBCRYPTO, prepare_low, hash_low };
static const struct driver evp = { "libcrypto.so/evp", LIBCRYPTO, prepare_evp, hash_evp };
static const struct driver xof = { "libcrypto.so/evp", LIBCRYPTO, prepare_xof, hash_xof };
static const struct driver mac = { "libcrypto.so/evp", LIBCRYPTO, prepare_mac, hash_mac };
static const struct driver git2 = { "libgit2.so", NULL, prepare_git2, hash_git2 };
static const struct driver generic = { "libsodium.so", LIBSODIUM, prepare_sodium, hash_generic };
static const struct driver keyed = { "libsodium.so", LIBSODIUM, prepare_sodium, hash_keyed };
static const struct driver highway = { "libhighwayhash.so", LIBHIGHWAYHASH, prepare_highway,
				       hash_highway };
static const struct driver sip = { "libhighwayhash.so", LIBHIGHWAYHASH, prepare_whole, hash_sip };
static const struct driver sip_tree = { "libhighwayhash.so", LIBHIGHWAYHASH, prepare_sip_tree,
					hash_sip };

/* Not libb2's BLAKE2bp and BLAKE2sp, which start threads. */
static const struct {
	const char *algorithm;
	const struct driver *driver;
	const char *symbol;
} known[] = {
	{ "sha1", &low, "SHA1" },
	{ "sha1", &evp, "SHA1" },
	{ "sha1dc", &git2, NULL },
	{ "sha256", &low, "SHA256" },
	{ "sha256", &evp, "SHA256" },
	{ "sha512-256", &evp, "SHA512-256" },
	{ "sha3-256", &evp, "SHA3-256" },
	{ "shake128", &xof, "SHAKE128" },
	{ "md5", &low, "MD5" },
	{ "md5", &evp, "MD5" },
#if HAVE_LIBB2
	{ "blake2b", &b2, "blake2b" },
	{ "blake2b-512", &b2, "blake2b" },
	{ "blake2s", &b2, "blake2s" },
#endif
	{ "blake2b", &generic, "crypto_generichash_blake2b" },
	{ "blake2b-512", &generic, "crypto_generichash_blake2b" },
	{ "blake2b-512", &evp, "BLAKE2B-512" },
	{ "blake2s", &evp, "BLAKE2S-256" },
	{ "highwayhash", &highway, "A4_m" },
	{ "highwayhash128", &highway, "A2_m" },
	{ "highwayhash64", &highway, "m" },
	{ "siphash", &sip, "SipHashC" },
	{ "siphash", &keyed, "crypto_shorthash_siphash24" },
	{ "siphash13", &sip, "SipHash13C" },
	{ "siphash128", &keyed, "crypto_shorthash_siphashx24" },
	{ "siptreehash", &sip_tree, "SipTreeHashC" },
	{ "siptreehash13", &sip_tree, "SipTreeHash13C" },
	{ "poly1305", &mac, "POLY1305" },
	{ "poly1305", &keyed, "crypto_onetimeauth_poly1305" },
};

size_t peer_count(void)
{
	return ARRAY_SIZE(known);
}

static bool gives_our_digests(const struct peer *peer, const struct vcs_hash *algorithm)
{
	_Alignas(32) uint8_t theirs[HASH_MAX_DIGEST_SIZE] = { 0 };
	uint8_t ours[HASH_MAX_DIGEST_SIZE];
	uint8_t data[16 * KIB];
	struct hash_state state;

	fill_with_noise(data, sizeof(data));
	for (size_t size = 1; size <= sizeof(data); size *= 4) {
		peer_hash(theirs, peer, data, size);
		if (peer->driver == &git2)
			object_id_begin(&state, algorithm, VCS_OBJECT_BLOB, size);
		else
			hash_init(&state, algorithm);
		hash_update(&state, data, size);
		hash_final(ours, &state);
		if (memcmp(ours, theirs, algorithm->digest_size) != 0) {
			message_warning("%s disagrees with vcs about %s, and is left out",
					peer_name(peer), algorithm->name);
			return false;
		}
	}
	return true;
}

int peer_open(struct peer **out, size_t index, const struct vcs_hash *algorithm,
	      struct vcs_error *err)
{
	const struct driver *driver = known[index].driver;
	struct peer *peer;

	*out = NULL;
	if (strcmp(known[index].algorithm, algorithm->name) != 0)
		return 0;
	peer = aligned_alloc(_Alignof(struct peer), sizeof(*peer));
	if (!peer)
		return error_no_memory(err);
	*peer = (struct peer){ .driver = driver, .digest_size = algorithm->digest_size };
	for (size_t i = 0; i < sizeof(peer->key); i++)
		peer->key[i] = (uint8_t)i;
	if ((!driver->soname || !dynamic_open(&peer->library, driver->soname, NULL)) &&
	    driver->prepare(peer, known[index].symbol) && gives_our_digests(peer, algorithm))
		*out = peer;
	else
		peer_free(peer);
	return 0;
}

void peer_free(struct peer *peer)
{
	if (peer && peer->context)
		peer->free_context(peer->context);
	if (peer && peer->method)
		peer->free_method(peer->method);
	free(peer);
}

const char *peer_name(const struct peer *peer)
{
	return peer->driver->name;
}

void peer_hash(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size)
{
	peer->driver->hash(digest, peer, data, size);
}
