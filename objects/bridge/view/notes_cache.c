#include "objects/bridge/view/notes_cache.h"

#include <stdlib.h>

#include "lib/dir_tree.h"
#include "lib/newfile.h"
#include "objects/format/headers.h"

#define CACHE_DIR "vcs/rekeyed"

static const struct vcs_hash *hash_of_paths(const struct notes_cache_entry *entry)
{
	return entry->from == MAP_OWN ? entry->bridge->repo->hash : entry->bridge->other;
}

/* A ref's name may be too long for a file, or be the directory of an earlier one. */
static int entry_path(struct path *out, const struct notes_cache_entry *entry)
{
	const struct vcs_repo *repo = entry->bridge->repo;
	const struct vcs_oid digest =
		object_id(repo->hash, VCS_OBJECT_BLOB, span_of_string(entry->name));

	return path_format(out, NULL, "%s/" CACHE_DIR "/%s-%s-%s", repo->common_dir,
			   entry->from == MAP_OWN ? "to" : "from", entry->bridge->other->name,
			   oid_hex(&digest, repo->hash).text);
}

static bool parse(struct notes_cache_entry *entry, struct span text)
{
	const struct vcs_hash *own = entry->bridge->repo->hash;
	struct vcs_oid id;

	if (!cursor_take_id_line(&id, &text, "tip ", own) || !oid_equal(&id, &entry->tip) ||
	    !cursor_take_id_line(&entry->result, &text, "result ", own))
		return false;
	while (cursor_take_id_line(&id, &text, "stayed ", hash_of_paths(entry)))
		if (oid_list_add(&entry->stayed, &id, NULL))
			return false;
	return !text.size;
}

bool notes_cache_read(struct notes_cache_entry *entry)
{
	struct notes_cache_entry found = *entry;
	struct buffer text = { 0 };
	struct path path;
	/* No ref reaches a re-keying commit that was made here, so in time it is pruned. */
	bool sound = !entry_path(&path, entry) && !file_read(&text, path.text, NULL) &&
		     parse(&found, buffer_span(&text)) &&
		     !odb_exists(entry->bridge->repo->odb, &found.result, NULL);

	if (sound)
		*entry = found;
	else
		free(found.stayed.ids);
	buffer_release(&text);
	return sound;
}

void notes_cache_write(const struct notes_cache_entry *entry)
{
	const struct vcs_repo *repo = entry->bridge->repo;
	struct buffer text = { 0 };
	struct path path, dir;

	buffer_printf(&text, "tip %s\nresult %s\n", oid_hex(&entry->tip, repo->hash).text,
		      oid_hex(&entry->result, repo->hash).text);
	for (size_t i = 0; i < entry->stayed.count; i++)
		buffer_printf(&text, "stayed %s\n",
			      oid_hex(&entry->stayed.ids[i], hash_of_paths(entry)).text);
	if (!buffer_check(&text, NULL) && !entry_path(&path, entry) &&
	    !path_parent(&dir, path.text, NULL) &&
	    !dir_create_shared(dir.text, &repo->sharing, NULL))
		(void)!file_replace_shared(path.text, buffer_span(&text), &repo->sharing, NULL);
	buffer_release(&text);
}
