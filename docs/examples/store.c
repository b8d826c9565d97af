/* store DIR FILE: keeps FILE in a new BLAKE2b repository and prints its ids under two hashes. */
#include <stdio.h>
#include <vcs/vcs.h>

int main(int argc, char **argv)
{
	const struct vcs_init_options options = {
		.size = sizeof(options),
		.hash = vcs_hash_by_name("blake2b"),
		.compat = vcs_hash_by_name("sha1"),
	};
	struct vcs_repository *repo;
	struct vcs_oid id, old_id;
	struct vcs_error err;
	char hex[VCS_OID_HEX_SIZE];
	int rc;

	if (argc != 3)
		return 2;
	rc = vcs_repository_init(&repo, argv[1], &options, &err);
	if (!rc)
		rc = vcs_object_write_file(&id, repo, argv[2], &err);
	if (!rc)
		rc = vcs_ref_update(repo, "refs/tags/kept", &id, NULL, NULL, &err);
	if (!rc)
		rc = vcs_map_derive(&old_id, repo, &id, options.compat, &err);
	if (!rc) {
		puts(vcs_oid_to_hex(hex, &id, options.hash));
		puts(vcs_oid_to_hex(hex, &old_id, options.compat));
	} else {
		fprintf(stderr, "%s\n", err.message);
	}
	vcs_repository_free(repo);
	return rc ? 1 : 0;
}
