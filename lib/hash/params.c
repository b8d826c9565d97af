#include "lib/hash/hash.h"

static int check_size(const struct vcs_hash *algorithm, const char *what, size_t size, size_t least,
		      size_t most, struct vcs_error *err)
{
	if (!size || (size >= least && size <= most))
		return 0;
	if (!most)
		return error_set(err, VCS_EINVALID, "%s takes no %s", algorithm->name, what);
	if (least == most)
		return error_set(err, VCS_EINVALID, "%s takes a %s of %zu bytes, not %zu",
				 algorithm->name, what, most, size);
	return error_set(err, VCS_EINVALID, "%s takes a %s of %zu to %zu bytes, not %zu",
			 algorithm->name, what, MAX_OF(least, 1), most, size);
}

static int check_tree(const struct vcs_hash *algorithm, const struct hash_tree *tree,
		      struct vcs_error *err)
{
	const struct hash_limits *limits = &algorithm->limits;

	if (!limits->max_node_offset)
		return error_set(err, VCS_EINVALID, "%s takes no tree parameters", algorithm->name);
	if (!tree->depth || tree->node_offset > limits->max_node_offset ||
	    tree->inner_size > limits->max_digest_size)
		return error_set(err, VCS_EINVALID, "tree parameters out of range for %s",
				 algorithm->name);
	return 0;
}

static int check_params(const struct vcs_hash *algorithm, const struct hash_params *params,
			struct vcs_error *err)
{
	const struct hash_limits *limits = &algorithm->limits;
	int rc = check_size(algorithm, "key", params->key.size, limits->min_key_size,
			    limits->max_key_size, err);

	if (!rc && !params->key.size && algorithm->flags & HASH_NEEDS_KEY)
		rc = error_set(err, VCS_EINVALID, "%s needs a key of %zu bytes", algorithm->name,
			       limits->max_key_size);
	if (!rc && params->digest_size != algorithm->digest_size)
		rc = check_size(algorithm, "digest length", params->digest_size, 1,
				limits->max_digest_size, err);
	if (!rc)
		rc = check_size(algorithm, "salt", params->salt.size, 1, limits->max_salt_size,
				err);
	if (!rc)
		rc = check_size(algorithm, "personalisation", params->personal.size, 1,
				limits->max_salt_size, err);
	return rc || !params->tree ? rc : check_tree(algorithm, params->tree, err);
}

int hash_init_params(struct hash_state *state, const struct vcs_hash *algorithm,
		     const struct hash_kernel *kernel, const struct hash_params *params,
		     struct vcs_error *err)
{
	int rc = check_params(algorithm, params, err);

	if (rc)
		return rc;
	state->algorithm = algorithm;
	state->kernel = kernel ? kernel : hash_stream_kernel(algorithm);
	state->digest_size = params->digest_size ? params->digest_size : algorithm->digest_size;
	if (algorithm->init_params)
		algorithm->init_params(state, params);
	else
		algorithm->init(state);
	return 0;
}
