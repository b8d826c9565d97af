#include <inttypes.h>
#include <unistd.h>

#include "lib/file.h"
#include "objects/repo/incoming/admit.h"

struct indexing {
	struct incoming_pack in;
	struct pairing pairing;
	struct oid_view ids;
	struct pack_contents contents;
	struct newfile received;
	struct newfile thickened;
};

static int read_stdin(size_t *got, UNUSED void *context, void *data, size_t size,
		      struct vcs_error *err)
{
	return fd_read(got, STDIN_FILENO, data, size, pack_on_stdin.name, err);
}

const struct pack_stream pack_on_stdin = { .read = read_stdin, .name = "standard input" };

static int store_pack_dir(struct path *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	return path_join(out, odb_store_path(repo->odb, 0), "pack", err);
}

static bool lies_in_store(const struct vcs_repo *repo, const char *path)
{
	struct path dir, resolved, store;

	return repo && !store_pack_dir(&dir, repo, NULL) && !path_resolve(&store, dir.text, NULL) &&
	       !path_parent(&dir, path, NULL) && !path_resolve(&resolved, dir.text, NULL) &&
	       !strcmp(resolved.text, store.text);
}

static int admit(struct indexing *run, bool enters_store, struct vcs_error *err)
{
	struct incoming_pack *in = &run->in;
	const struct pack *pack = &in->indexer.pack;
	const uint8_t *trailer = pack->data.data + pack->data.size - pack->hash->digest_size;
	int rc = enters_store ?
			 pairing_open(&run->pairing, in->options->repo, in->indexer.threads, err) :
			 0;

	if (!rc)
		rc = incoming_admit(in, enters_store ? &run->pairing : NULL, err);
	run->ids = (struct oid_view){ in->indexer.ids, NULL, pack->count + in->indexer.borrowed };
	run->contents = (struct pack_contents){ pack->hash, oid_from_raw(trailer, pack->hash),
						&run->ids, in->indexer.offsets, in->indexer.crcs };
	return rc;
}

/* A file that the user named outside the store is their own affair. */
static const struct sharing *sharing_for(const struct vcs_repo *repo, const char *path)
{
	return repo && (!path || lies_in_store(repo, path)) ? &repo->sharing : NULL;
}

static int write_index(const struct indexing *run, const char *path, struct vcs_error *err)
{
	struct newfile file = { .sharing = sharing_for(run->in.options->repo, path) };
	struct path dir;
	int rc = path_parent(&dir, path, err);

	if (!rc)
		rc = newfile_create(&file, dir.text, "tmp_idx_", 0444, err);
	if (!rc)
		rc = pack_index_write(&file, &run->contents, run->in.indexer.threads, err);
	if (!rc)
		rc = newfile_commit(&file, path, err);
	newfile_release(&file);
	return rc;
}

/* @rc is how the indexing went. */
static int finish(int rc, struct incoming_result *out, struct indexing *run, struct vcs_error *err)
{
	*out = (struct incoming_result){ .checksum = run->contents.checksum };
	incoming_release(&run->in);
	newfile_release(&run->received);
	newfile_release(&run->thickened);
	if (!rc)
		rc = pairing_flush(&out->unpaired, &run->pairing, err);
	pairing_release(&run->pairing);
	return rc;
}

int index_pack_file(struct incoming_result *out, struct pack_paths paths,
		    const struct incoming_options *options, struct vcs_error *err)
{
	struct indexing run = { 0 };
	int rc = incoming_open(&run.in, paths.pack, options, err);

	if (!rc)
		rc = admit(&run,
			   lies_in_store(options->repo, paths.pack) &&
				   lies_in_store(options->repo, paths.index),
			   err);
	if (!rc)
		rc = write_index(&run, paths.index, err);
	return finish(rc, out, &run, err);
}

static int publish(struct indexing *run, const char *dir, struct pack_paths paths,
		   struct vcs_error *err)
{
	struct newfile *file = run->in.indexer.borrowed ? &run->thickened : &run->received;
	const struct pack_contents *contents = &run->contents;
	struct path named;
	int rc = 0;

	if (!paths.index)
		return pack_publish(file, NULL, dir, contents, run->in.indexer.threads, err);
	if (!paths.pack)
		rc = path_format(&named, err, "%s/pack-%s.pack", dir,
				 oid_hex(&contents->checksum, contents->hash).text);
	if (!rc)
		rc = newfile_commit(file, paths.pack ? paths.pack : named.text, err);
	return rc ? rc : write_index(run, paths.index, err);
}

int index_pack_input(struct incoming_result *out, struct pack_paths paths,
		     const struct incoming_options *options, struct vcs_error *err)
{
	struct indexing run = { 0 };
	struct path dir;
	int rc = paths.pack ? path_parent(&dir, paths.pack, err) :
			      store_pack_dir(&dir, options->repo, err);

	run.received.sharing = run.thickened.sharing = sharing_for(options->repo, paths.pack);
	if (!rc && paths.pack && path_exists(paths.pack))
		rc = error_set(err, VCS_ECONFLICT, "%s exists; choose another name", paths.pack);
	if (!rc && !paths.pack)
		rc = dir_create_shared(dir.text, run.received.sharing, err);
	if (!rc)
		rc = incoming_receive(&run.in, &run.received, dir.text, options, err);
	if (!rc)
		rc = admit(&run,
			   !paths.index ||
				   (paths.pack && lies_in_store(options->repo, paths.pack) &&
				    lies_in_store(options->repo, paths.index)),
			   err);
	if (!rc && run.in.indexer.borrowed)
		rc = newfile_create(&run.thickened, dir.text, "tmp_pack_", 0444, err);
	if (!rc && run.in.indexer.borrowed)
		rc = incoming_thicken(&run.contents.checksum, &run.thickened, &run.in, err);
	if (!rc)
		rc = publish(&run, dir.text, paths, err);
	return finish(rc, out, &run, err);
}

static int verify_position(const struct incoming_pack *in, const struct pack *indexed,
			   uint32_t position, struct vcs_error *err)
{
	const struct vcs_oid id = oid_from_raw(pack_id_at(indexed, position), indexed->hash);
	uint32_t number, crc;
	uint64_t offset;
	int rc = pack_offset_at(&offset, indexed, position, err);

	if (rc)
		return rc;
	number = indexer_entry_at(&in->indexer, in->indexer.pack.count, offset);
	if (number != NO_OBJECT && oid_equal(&id, &in->indexer.ids[number]) &&
	    (!pack_crc_at(&crc, indexed, position) || crc == in->indexer.crcs[number]))
		return 0;
	return error_set(err, VCS_ECORRUPT,
			 "%s is wrong about %s at offset %" PRIu64
			 "; `vcs index-pack` writes a new one",
			 indexed->index_path, oid_hex(&id, indexed->hash).text, offset);
}

int index_pack_verify(struct pack_paths paths, const struct incoming_options *options,
		      struct vcs_error *err)
{
	struct incoming_pack in = { 0 };
	struct pack indexed = { 0 };
	int rc = pack_open(&indexed, paths.index, options->hash, err);

	if (!rc)
		rc = pack_verify_index(&indexed, err);
	if (!rc)
		rc = incoming_open(&in, paths.pack, options, err);
	if (!rc)
		rc = incoming_admit(&in, NULL, err);
	for (uint32_t position = 0; !rc && position < indexed.count; position++)
		rc = verify_position(&in, &indexed, position, err);
	incoming_release(&in);
	pack_release(&indexed);
	return rc;
}
