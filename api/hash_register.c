/* Fits a caller's three functions into a registry entry. */

#include <stdlib.h>

#include "api/arguments.h"
#include "lib/hash/registry.h"
#include "vcs/hash.h"

_Static_assert(VCS_HASH_MAX_STATE_SIZE <= HASH_STATE_SIZE, "a caller's state must fit");

struct own_hash {
	struct vcs_hash algorithm; /* first, so that a state leads back here */
	struct vcs_hash_definition definition;
	char name[];
};

static const struct vcs_hash_definition *definition_of(const struct hash_state *state)
{
	return &((const struct own_hash *)state->algorithm)->definition;
}

static void init(struct hash_state *state)
{
	definition_of(state)->init(state->opaque, definition_of(state)->payload);
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	definition_of(state)->update(state->opaque, data, size);
}

static void final(uint8_t *digest, struct hash_state *state)
{
	definition_of(state)->final(digest, state->opaque);
}

static const struct hash_kernel kernels[] = { { .name = "registered", .lanes = 1 } };

static int check_definition(const struct vcs_hash_definition *definition, struct vcs_error *err)
{
	size_t size = definition->digest_size;

	if (!definition->name || !definition->init || !definition->update || !definition->final)
		return error_set(err, VCS_EINVALID,
				 "a hash needs a name, init(), update() and final()");
	if (definition->state_size > VCS_HASH_MAX_STATE_SIZE)
		return error_set(err, VCS_EINVALID, "%s: a state takes at most %d bytes, not %zu",
				 definition->name, VCS_HASH_MAX_STATE_SIZE, definition->state_size);
	if (!size || size > HASH_MAX_DIGEST_SIZE)
		return error_set(err, VCS_EINVALID, "%s: a digest has 1 to %d bytes, not %zu",
				 definition->name, HASH_MAX_DIGEST_SIZE, size);
	if (definition->flags & VCS_HASH_OBJECT_FORMAT && size != hash_sha1()->digest_size &&
	    size != hash_sha256()->digest_size)
		return error_set(err, VCS_EINVALID,
				 "%s: an object's id has 20 or 32 bytes, not %zu", definition->name,
				 size);
	return check_flags(definition->flags, VCS_HASH_OBJECT_FORMAT | VCS_HASH_STEERABLE, err);
}

static struct own_hash *own_hash_new(const struct vcs_hash_definition *definition)
{
	size_t name_size = strlen(definition->name) + 1;
	struct own_hash *own = malloc(sizeof(*own) + name_size);

	if (!own)
		return NULL;
	own->definition = *definition;
	own->definition.name = memcpy(own->name, definition->name, name_size);
	own->algorithm = (struct vcs_hash){
		.name = own->name,
		.digest_size = definition->digest_size,
		.flags = (definition->flags & VCS_HASH_OBJECT_FORMAT ? HASH_OBJECT_FORMAT : 0) |
			 (definition->flags & VCS_HASH_STEERABLE ? HASH_STEERABLE : 0),
		.init = init,
		.update = update,
		.final = final,
		.kernels = kernels,
		.kernel_count = ARRAY_SIZE(kernels),
	};
	return own;
}

int vcs_hash_register(const struct vcs_hash **out, const struct vcs_hash_definition *definition,
		      struct vcs_error *err)
{
	struct vcs_hash_definition copy;
	struct own_hash *own = NULL;
	int rc = copy_sized(&copy, sizeof(copy), END_OF_FIELD(struct vcs_hash_definition, payload),
			    definition, "vcs_hash_definition", err);

	if (!rc)
		rc = check_definition(&copy, err);
	if (!rc) {
		own = own_hash_new(&copy);
		rc = own ? hash_register(&own->algorithm, err) : error_no_memory(err);
	}
	if (rc)
		free(own);
	*out = rc ? NULL : &own->algorithm;
	return rc;
}
