#define OPENSSL_API_COMPAT 10101 /* its later contexts cannot be copied with memcpy() */
#include <openssl/sha.h>
#include <pthread.h>

#include "client.h"

#define MESSAGES 300
#define ROOM_FOR_HASHES (64 - 2)
#define RACERS 4

static int wide = 1;

struct twin {
	const int *wide;
	SHA_CTX sha1;
	SHA256_CTX sha256;
};

static void twin_init(void *state, void *payload)
{
	struct twin *twin = state;

	twin->wide = payload;
	SHA1_Init(&twin->sha1);
	SHA256_Init(&twin->sha256);
}

static void twin_update(void *state, const void *data, size_t size)
{
	struct twin *twin = state;

	SHA1_Update(&twin->sha1, data, size);
	SHA256_Update(&twin->sha256, data, size);
}

static void twin_final(uint8_t *digest, void *state)
{
	struct twin *twin = state;

	if (twin->wide)
		SHA256_Final(digest, &twin->sha256);
	else
		SHA1_Final(digest, &twin->sha1);
}

static struct vcs_hash_definition twin_named(const char *name)
{
	return (struct vcs_hash_definition){
		.size = sizeof(struct vcs_hash_definition),
		.name = name,
		.digest_size = 32,
		.state_size = sizeof(struct twin),
		.flags = VCS_HASH_OBJECT_FORMAT,
		.init = twin_init,
		.update = twin_update,
		.final = twin_final,
		.payload = &wide,
	};
}

void register_twins(void)
{
	struct vcs_hash_definition definition = twin_named("x-sha256");
	const struct vcs_hash *hash;

	OK(vcs_hash_register(&hash, &definition, &err));
	CHECK(hash == vcs_hash_by_name("X-SHA-256"));
	definition.name = "x-sha1";
	definition.digest_size = 20;
	definition.flags |= VCS_HASH_STEERABLE;
	definition.payload = NULL;
	OK(vcs_hash_register(&hash, &definition, &err));
}

static void refuse_definitions(void)
{
	static const char *const unsafe[] = {
		"",    "..",	   "../x",  "a/b",     "a b",
		"a\n", "a#",	   "Upper", "-a",      "a-",
		"9a",  "\xc3\xa9", "tree",  "com-mit", "a2345678901234567890123456789012",
		NULL,
	};
	struct {
		struct vcs_hash_definition known;
		size_t unknown;
	} newer = { twin_named("sha-256"), 1 };
	struct vcs_hash_definition bad[6];
	const struct vcs_hash *hash;

	for (size_t i = 0; i < sizeof(unsafe) / sizeof(unsafe[0]); i++) {
		bad[0] = twin_named(unsafe[i]);
		FAILS(VCS_EINVALID, vcs_hash_register(&hash, &bad[0], &err));
	}
	for (size_t i = 0; i < 6; i++)
		bad[i] = twin_named("x-bad");
	bad[0].size = 0;
	bad[1].digest_size = 64;
	bad[2].state_size = VCS_HASH_MAX_STATE_SIZE + 1;
	bad[3].final = NULL;
	bad[4].flags = bad[5].flags = bad[4].digest_size = 0;
	bad[5].digest_size = VCS_HASH_MAX_SIZE + 1;
	for (size_t i = 0; i < 6; i++)
		FAILS(VCS_EINVALID, vcs_hash_register(&hash, &bad[i], &err));

	newer.known.size = sizeof(newer);
	FAILS(VCS_EUNSUPPORTED, vcs_hash_register(&hash, &newer.known, &err));
	newer.unknown = 0;
	FAILS(VCS_EEXISTS, vcs_hash_register(&hash, &newer.known, &err));
	CHECK(!hash);
}

static void *race(void *wins)
{
	for (int i = 0; i < ROOM_FOR_HASHES; i++) {
		char name[32];
		struct vcs_hash_definition definition = twin_named(name);
		const struct vcs_hash *hash;
		int rc;

		snprintf(name, sizeof(name), "x-racer-%d", i);
		rc = vcs_hash_register(&hash, &definition, NULL);
		CHECK(rc == VCS_OK || rc == VCS_EEXISTS);
		CHECK(!strcmp(vcs_hash_name(vcs_hash_by_name(name)), name));
		*(int *)wins += !rc;
	}
	return NULL;
}

void register_hashes(char **args)
{
	struct vcs_hash_definition extra = twin_named("x-extra");
	const struct vcs_hash *hash;
	pthread_t threads[RACERS];
	int wins[RACERS] = { 0 }, total = 0;

	(void)args;
	refuse_definitions();
	for (int i = 0; i < RACERS; i++)
		CHECK(!pthread_create(&threads[i], NULL, race, &wins[i]));
	for (int i = 0; i < RACERS; i++) {
		CHECK(!pthread_join(threads[i], NULL));
		total += wins[i];
	}
	CHECK(total == ROOM_FOR_HASHES);
	FAILS(VCS_ELIMIT, vcs_hash_register(&hash, &extra, &err));
}

void list_hashes(char **args)
{
	const struct vcs_hash *hash;

	(void)args;
	for (size_t i = 0; (hash = vcs_hash_at(i)); i++)
		printf("%s %zu %u\n", vcs_hash_name(hash), vcs_hash_size(hash),
		       vcs_hash_flags(hash));
}

static void print_digest(const uint8_t *digest, size_t size)
{
	for (size_t i = 0; i < size; i++)
		printf("%02x", digest[i]);
	putchar('\n');
}

/* Message i is i times the letter a. */
void hash_messages(char **args)
{
	const struct vcs_hash *hash = vcs_hash_by_name(args[0]);
	uint8_t digests[MESSAGES * VCS_HASH_MAX_SIZE], digest[VCS_HASH_MAX_SIZE];
	struct vcs_message messages[MESSAGES];
	size_t size = vcs_hash_size(hash);
	struct vcs_hasher *hasher;
	char text[MESSAGES];

	memset(text, 'a', sizeof(text));
	for (size_t i = 0; i < MESSAGES; i++)
		messages[i] = (struct vcs_message){ i ? text : NULL, i };
	OK(vcs_hash_batch(digests, hash, messages, MESSAGES, &err));
	OK(vcs_hasher_new(&hasher, hash, NULL, 0, &err));
	for (size_t i = 0; i < MESSAGES; i++) {
		print_digest(digests + i * size, size);
		OK(vcs_hash_buffer(digest, hash, messages[i].data, i, &err));
		CHECK(!memcmp(digest, digests + i * size, size));
		vcs_hasher_digest(digest, hasher);
		CHECK(!memcmp(digest, digests + i * size, size));
		vcs_hasher_update(hasher, "a", 1);
	}
	vcs_hasher_free(hasher);
}

void hash_keyed(char **args)
{
	const struct vcs_hash *poly1305 = vcs_hash_by_name("poly1305");
	uint8_t digest[VCS_HASH_MAX_SIZE];
	struct vcs_hasher *hasher;

	FAILS(VCS_EINVALID, vcs_hash_buffer(digest, vcs_hash_by_name("typo"), "", 0, &err));
	FAILS(VCS_EINVALID, vcs_hash_buffer(digest, poly1305, "", 0, &err));
	FAILS(VCS_EINVALID, vcs_hash_batch(digest, poly1305, NULL, 0, &err));
	FAILS(VCS_EINVALID, vcs_hasher_new(&hasher, poly1305, NULL, 0, &err));
	FAILS(VCS_EINVALID, vcs_hasher_new(&hasher, vcs_hash_by_name("x-sha1"), "k", 1, &err));
	OK(vcs_hasher_new(&hasher, vcs_hash_by_name("blake2b"), args[0], strlen(args[0]), &err));
	vcs_hasher_update(hasher, args[1], strlen(args[1]));
	vcs_hasher_digest(digest, hasher);
	vcs_hasher_free(hasher);
	print_digest(digest, 32);
}
