#include "client.h"

#define WHO "Test <test@example.com> 1600000000 +0000\n"
#define MANY 150

static const struct vcs_oid zero;

static struct vcs_oid put(struct vcs_repository *repo, enum vcs_object_type type, const void *data,
			  size_t size)
{
	const struct vcs_object object = { type, data, size };
	struct vcs_oid id, foreseen;

	OK(vcs_object_hash(&foreseen, vcs_repository_hash(repo), &object, 1, &err));
	OK(vcs_object_write(&id, repo, &object, 1, &err));
	CHECK(!memcmp(&id, &foreseen, sizeof(id)));
	return id;
}

/* Commits the file "file" to the branch "trunk", and prints the commit's two names. */
void write_history(char **args)
{
	const struct vcs_init_options options = { sizeof(options), vcs_hash_by_name(args[1]),
						  vcs_hash_by_name(args[2]), "trunk", 0 };
	char body[256] = "100644 file", hex[VCS_OID_HEX_SIZE];
	size_t start = strlen(body) + 1, size = vcs_hash_size(options.hash);
	struct vcs_repository *repo;
	struct vcs_oid id, other;

	OK(vcs_repository_init(&repo, args[0], &options, &err));
	OK(vcs_object_write_file(&id, repo, "file", &err));
	OK(vcs_map_derive(&other, repo, &id, options.compat, &err));
	memcpy(body + start, id.bytes, size);
	id = put(repo, VCS_OBJECT_TREE, body, start + size);
	snprintf(body, sizeof(body), "tree %s\nauthor " WHO "committer " WHO "\nFirst\n",
		 vcs_oid_to_hex(hex, &id, options.hash));
	id = put(repo, VCS_OBJECT_COMMIT, body, strlen(body));
	OK(vcs_ref_update(repo, "HEAD", &id, &zero, "made", &err));
	OK(vcs_ref_update(repo, "refs/tags/gone", &id, NULL, NULL, &err));
	OK(vcs_ref_update(repo, "refs/tags/gone", &zero, &id, NULL, &err));
	OK(vcs_ref_set_symbolic(repo, "refs/heads/alias", "refs/heads/trunk", NULL, &err));
	OK(vcs_map_derive(&other, repo, &id, options.compat, &err));
	print_id(&id, options.hash);
	print_id(&other, options.compat);
	vcs_repository_free(repo);
}

/* Blob i is i times the letter a. */
void write_many(char **args)
{
	const struct vcs_init_options options = { sizeof(options), .flags = VCS_INIT_BARE };
	struct vcs_object objects[MANY];
	struct vcs_repository *repo;
	struct vcs_oid ids[MANY];
	char text[MANY];

	memset(text, 'a', sizeof(text));
	for (size_t i = 0; i < MANY; i++)
		objects[i] = (struct vcs_object){ VCS_OBJECT_BLOB, i ? text : NULL, i };
	OK(vcs_repository_init(&repo, args[0], &options, &err));
	CHECK(!vcs_repository_work_tree(repo));
	OK(vcs_object_write(ids, repo, objects, MANY, &err));
	for (size_t i = 0; i < MANY; i++) {
		void *data;
		size_t size;

		OK(vcs_object_read(&data, &size, NULL, repo, &ids[i], &err));
		CHECK(size == i && strlen(data) == i);
		free(data);
		print_id(&ids[i], vcs_repository_hash(repo));
	}
	vcs_repository_free(repo);
}

static int compare_piece(void *payload, const void *data, size_t size)
{
	const char **expected = payload;

	CHECK(!memcmp(*expected, data, size));
	*expected += size;
	return 0;
}

/* Prints what `git cat-file --batch` does. */
void read_object(char **args)
{
	static const char *const type_names[] = { "", "commit", "tree", "blob", "tag" };
	enum vcs_object_type type, told_type;
	struct vcs_repository *repo;
	char hex[VCS_OID_HEX_SIZE];
	const char *streamed;
	uint64_t told_size;
	struct vcs_oid id;
	size_t size;
	void *data;

	OK(vcs_repository_open(&repo, *args++, &err));
	for (; *args; args++) {
		OK(vcs_revision_parse(&id, repo, *args, &err));
		OK(vcs_object_info(&told_type, &told_size, repo, &id, &err));
		OK(vcs_object_read(&data, &size, &type, repo, &id, &err));
		streamed = data;
		OK(vcs_object_stream(repo, &id, compare_piece, &streamed, &err));
		CHECK(type == told_type && size == told_size && streamed == (char *)data + size);
		printf("%s %s %zu\n", vcs_oid_to_hex(hex, &id, vcs_repository_hash(repo)),
		       type_names[type], size);
		fwrite(data, 1, size, stdout);
		putchar('\n');
		free(data);
	}
	vcs_repository_free(repo);
}

static int print_ref(void *repo, const char *name, const struct vcs_oid *id, const char *target)
{
	struct vcs_oid read;
	char *read_target;

	OK(vcs_ref_read(&read, &read_target, repo, name, &err));
	CHECK(!memcmp(&read, id, sizeof(read)));
	CHECK(target ? !strcmp(target, read_target) : !read_target);
	free(read_target);
	OK(vcs_ref_resolve(&read, repo, name, &err));
	printf("%s %s ", name, target ? target : "");
	print_id(&read, vcs_repository_hash(repo));
	return 0;
}

void list_refs(char **args)
{
	struct vcs_repository *repo;

	OK(vcs_repository_discover(&repo, &err));
	printf("%s\n%s\n", vcs_repository_git_dir(repo), vcs_repository_work_tree(repo));
	OK(vcs_ref_each(repo, args[0], print_ref, repo, &err));
	vcs_repository_free(repo);
}

static int stop_stream(void *payload, const void *data, size_t size)
{
	return !payload && data && size;
}

static int stop_refs(void *payload, const char *name, const struct vcs_oid *id, const char *target)
{
	(void)name, (void)id, (void)target;
	return ++*(int *)payload;
}

static void refuse_repositories(const char *path)
{
	struct vcs_init_options options = { sizeof(options), .hash = vcs_hash_by_name("md5") };
	struct vcs_repository *repo;

	FAILS(VCS_ENOTFOUND, vcs_repository_open(&repo, "nowhere", &err));
	CHECK(vcs_repository_open(&repo, "nowhere", NULL) == VCS_ENOTFOUND && !repo);
	FAILS(VCS_EEXISTS, vcs_repository_init(&repo, path, NULL, &err));
	FAILS(VCS_EINVALID, vcs_repository_init(&repo, "", NULL, &err));
	FAILS(VCS_EINVALID, vcs_repository_init(&repo, "nowhere", &options, &err));
	options.hash = options.compat = vcs_hash_by_name("sha1");
	FAILS(VCS_EINVALID, vcs_repository_init(&repo, "nowhere", &options, &err));
	options = (struct vcs_init_options){ sizeof(options), .flags = 1 << 30 };
	FAILS(VCS_EUNSUPPORTED, vcs_repository_init(&repo, "nowhere", &options, &err));
}

/* None of this may change the repository. */
void refuse(char **args)
{
	struct vcs_object objects[] = { { VCS_OBJECT_BLOB, "new", 3 },
					{ VCS_OBJECT_TREE, "x", 1 } };
	struct vcs_oid head, tree, ids[2], absent = { { 1 } };
	struct vcs_repository *repo;
	struct vcs_map *map;
	int visits = 0;

	refuse_repositories(args[0]);
	OK(vcs_repository_open(&repo, args[0], &err));
	OK(vcs_ref_resolve(&head, repo, "HEAD", &err));
	OK(vcs_revision_parse(&tree, repo, "HEAD^{tree}", &err));

	FAILS(VCS_EINVALID, vcs_oid_from_hex(ids, "abcd", vcs_repository_hash(repo), &err));
	FAILS(VCS_ENOTFOUND, vcs_revision_parse(ids, repo, "nothing", &err));
	FAILS(VCS_ENOTFOUND, vcs_object_info(NULL, NULL, repo, &absent, &err));
	FAILS(VCS_ECANCELLED, vcs_object_stream(repo, &head, stop_stream, NULL, &err));
	FAILS(VCS_EINVALID, vcs_object_write(ids, repo, objects, 2, &err));
	FAILS(VCS_EINVALID,
	      vcs_object_hash(ids, vcs_hash_by_name("blake2b-512"), objects, 1, &err));
	objects[1].type = VCS_OBJECT_NONE;
	FAILS(VCS_EINVALID, vcs_object_write(ids, repo, objects, 2, &err));
	FAILS(VCS_ENOTFOUND, vcs_object_write_file(ids, repo, "nowhere", &err));
	FAILS(VCS_ENOTFOUND, vcs_map_open(&map, repo, vcs_hash_by_name("k12"), &err));
	FAILS(VCS_ENOTFOUND, vcs_map_derive(ids, repo, &head, vcs_hash_by_name("k12"), &err));

	FAILS(VCS_ECANCELLED, vcs_ref_each(repo, "", stop_refs, &visits, &err));
	CHECK(visits == 1);
	FAILS(VCS_ECONFLICT, vcs_ref_update(repo, "HEAD", &head, &zero, NULL, &err));
	FAILS(VCS_ECONFLICT, vcs_ref_update(repo, "HEAD", &zero, &tree, NULL, &err));
	FAILS(VCS_EINVALID, vcs_ref_update(repo, "HEAD", &tree, NULL, NULL, &err));
	FAILS(VCS_ENOTFOUND, vcs_ref_update(repo, "refs/tags/new", &absent, NULL, NULL, &err));
	FAILS(VCS_EINVALID, vcs_ref_update(repo, "refs/../config", &head, NULL, NULL, &err));
	FAILS(VCS_EINVALID, vcs_ref_update(repo, "config", &head, NULL, NULL, &err));
	FAILS(VCS_EINVALID, vcs_ref_set_symbolic(repo, "HEAD", "main", NULL, &err));
	vcs_repository_free(repo);
}

/* Prints the repository's own name for an id under another hash. */
void translate(char **args)
{
	const struct vcs_hash *hash, *other_hash = vcs_hash_by_name(args[1]);
	struct vcs_oid own, other, back;
	struct vcs_repository *repo;
	struct vcs_map *map;

	OK(vcs_repository_open(&repo, args[0], &err));
	OK(vcs_map_open(&map, repo, other_hash, &err));
	hash = vcs_repository_hash(repo);
	vcs_repository_free(repo);
	OK(vcs_oid_from_hex(&other, args[2], other_hash, &err));
	OK(vcs_map_to_own(&own, map, &other, &err));
	OK(vcs_map_to_other(&back, map, &own, &err));
	CHECK(!memcmp(&back, &other, sizeof(back)));
	FAILS(VCS_ENOTFOUND, vcs_map_to_other(&back, map, &other, &err));
	print_id(&own, hash);
	vcs_map_free(map);
}
