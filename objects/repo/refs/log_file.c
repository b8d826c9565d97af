#include "objects/repo/refs/log_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/dir_tree.h"
#include "lib/small_file.h"
#include "objects/repo/other_hash.h"
#include "objects/repo/refs/name.h"

/* A name may hold a tab, so the message starts at the first one after the address. */
static bool split_who(struct span *who, struct span *rest)
{
	struct span line = *rest, part;

	if (!cursor_take_until(&part, rest, '>'))
		return false;
	if (!cursor_take_until(&part, rest, '\t'))
		return cursor_take(who, &line, line.size) && cursor_skip(rest, rest->size);
	cursor_take(who, &line, line.size - rest->size - 1);
	*rest = line;
	return true;
}

/* @text starts at the line. */
static int malformed(size_t line, struct span text, const char *path, const struct vcs_hash *hash,
		     struct vcs_error *err)
{
	if (starts_with_other_id(text, hash))
		return error_set(err, VCS_ECORRUPT,
				 "%s, line %zu: holds no %s id" OTHER_HASH_ADVICE, path, line,
				 hash->name);
	return error_set(err, VCS_ECORRUPT,
			 "%s, line %zu: expected two %s ids, a name and an address "
			 "on a whole line; mend or remove the line",
			 path, line, hash->name);
}

static int parse_log(struct reflog *log, struct span in, const char *path,
		     const struct vcs_hash *hash, struct vcs_error *err)
{
	int rc = 0;

	while (!rc && in.size) {
		struct reflog_entry entry = { 0 };
		struct span start = in, line, who;

		if (!cursor_take_until(&line, &in, '\n') || memchr(line.data, '\0', line.size) ||
		    !cursor_take_oid(&entry.old_id, &line, hash) ||
		    !cursor_skip_prefix(&line, " ") ||
		    !cursor_take_oid(&entry.new_id, &line, hash) ||
		    !cursor_skip_prefix(&line, " ") || !split_who(&who, &line))
			return malformed(log->count + 1, start, path, hash, err);
		if (cursor_skip_prefix(&line, "\t")) {
			entry.message = string_from_span(line);
			if (!entry.message)
				return error_no_memory(err);
		}
		entry.who = string_from_span(who);
		rc = reflog_adopt(log, entry, err);
	}
	return rc;
}

static int read_log(struct reflog_list *out, const char *path, const char *name,
		    const struct vcs_hash *hash, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct reflog *log;
	int rc = file_read(&text, path, err);

	if (!rc)
		rc = reflog_list_add(&log, out, name, err);
	if (!rc)
		rc = parse_log(log, buffer_span(&text), path, hash, err);
	buffer_release(&text);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int log_files_read(struct reflog_list *out, const char *dir, const struct vcs_hash *hash,
		   struct vcs_error *err)
{
	struct string_list pending = { 0 };
	int rc = dir_add_entries(&pending, dir, "logs", NULL, err);

	while (!rc && pending.count) {
		char *entry = pending.items[--pending.count];
		const char *name = entry + strlen("logs/");
		struct path path;
		struct stat info;

		rc = path_join(&path, dir, entry, err);
		/* git-new-workdir makes "logs/refs" a link; deeper ones could form a loop. */
		if (!rc && !(strcmp(name, "refs") ? lstat : stat)(path.text, &info) &&
		    S_ISDIR(info.st_mode))
			rc = dir_add_entries(&pending, dir, entry, NULL, err);
		else if (!rc && refname_is_storable(name))
			rc = read_log(out, path.text, name, hash, err);
		free(entry);
	}
	string_list_release(&pending);
	return rc;
}

static void append_entry(struct buffer *out, const struct reflog_entry *entry,
			 const struct vcs_hash *hash)
{
	buffer_printf(out, "%s %s %s", oid_hex(&entry->old_id, hash).text,
		      oid_hex(&entry->new_id, hash).text, entry->who);
	if (entry->message)
		buffer_printf(out, "\t%s", entry->message);
	buffer_append_byte(out, '\n');
}

int log_file_write(const char *dir, const struct reflog *log, const struct vcs_hash *hash,
		   struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct path path;
	int rc = path_format(&path, err, "logs/%s", log->name);

	for (size_t i = 0; i < log->count; i++)
		append_entry(&text, &log->entries[i], hash);
	if (!rc)
		rc = file_put_buffer(dir, path.text, &text, err);
	buffer_release(&text);
	return rc;
}

static int append_whole(const char *path, struct span line, const struct sharing *sharing,
			struct vcs_error *err)
{
	bool is_new = !path_exists(path);
	int rc, fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
	off_t size;

	if (fd < 0)
		return error_from_errno(err, "cannot append to %s", path);
	size = lseek(fd, 0, SEEK_END);
	rc = is_new ? sharing_apply(sharing, fd, path, err) : 0;
	if (!rc)
		rc = fd_write(fd, line.data, line.size, path, err);
	/* A full disk must not leave half a line. */
	if (rc && size >= 0 && ftruncate(fd, size))
		error_prepend(err, "the last line may be cut short");
	if (close(fd) && !rc)
		rc = error_from_errno(err, "cannot write %s", path);
	return rc;
}

int log_file_append(const char *path, const struct reflog_entry *entry, const struct vcs_repo *repo,
		    struct vcs_error *err)
{
	struct buffer line = { 0 };
	int rc;

	append_entry(&line, entry, repo->hash);
	rc = buffer_check(&line, err);
	if (!rc)
		rc = append_whole(path, buffer_span(&line), &repo->sharing, err);
	buffer_release(&line);
	return rc;
}
