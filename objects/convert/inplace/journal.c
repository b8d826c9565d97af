/*
 * The file is MAGIC and the letter of its kind; for each step its letter and two paths, each ended
 * by a NUL; and END.
 */
#include "objects/convert/inplace/journal.h"

#include <inttypes.h>

#include "objects/convert/inplace/parts.h"

#define TAG "vcs-journal "
#define MAGIC TAG "1\n"
#define HEADER_SIZE (sizeof(MAGIC) - 1 + 1)
#define END '.'

struct step {
	uint8_t letter;
	const char *from;
	const char *to;
};

void journal_begin(struct buffer *journal, enum journal_kind kind)
{
	buffer_append_string(journal, MAGIC);
	buffer_append_byte(journal, (uint8_t)kind);
	buffer_append_byte(journal, END);
}

void journal_add(struct buffer *journal, enum journal_step step, const char *from, const char *to)
{
	if (journal->failed)
		return;
	journal->data[journal->size - 1] = (uint8_t)step;
	buffer_append(journal, from, strlen(from) + 1);
	buffer_append(journal, to, strlen(to) + 1);
	buffer_append_byte(journal, END);
}

static bool take_path(const char **out, struct span *in)
{
	struct span text;

	if (!cursor_take_until(&text, in, '\0'))
		return false;
	*out = (const char *)text.data;
	return **out != '/' && !string_starts_with(*out, "../") && !strstr(*out, "/../");
}

static bool take_step(struct step *out, struct span *in)
{
	struct span letter;

	if (!cursor_take(&letter, in, 1))
		return false;
	out->letter = letter.data[0];
	return (out->letter == STEP_OUT || out->letter == STEP_IN || out->letter == STEP_SYNC) &&
	       take_path(&out->from, in) && take_path(&out->to, in);
}

static int check(struct span *steps, enum journal_kind *kind, struct span journal, const char *dir,
		 struct vcs_error *err)
{
	uint64_t version = stated_version(journal, TAG);
	struct span header;
	struct step step;
	bool sound = cursor_take(&header, &journal, HEADER_SIZE) &&
		     !memcmp(header.data, MAGIC, strlen(MAGIC));

	if (version > 1)
		return error_set(err, VCS_EUNSUPPORTED,
				 "%s/" JOURNAL_FILE " has format version %" PRIu64
				 "; use a newer vcs",
				 dir, version);
	*steps = journal;
	while (sound && journal.size > 1)
		sound = take_step(&step, &journal);
	if (!sound || !journal.size || journal.data[0] != END)
		return error_set(err, VCS_ECORRUPT, "%s/" JOURNAL_FILE " is damaged", dir);
	*kind = header.data[HEADER_SIZE - 1] == JOURNAL_UNDO ? JOURNAL_UNDO : JOURNAL_CONVERT;
	return 0;
}

int journal_read(struct buffer *out, enum journal_kind *kind, const char *dir,
		 struct vcs_error *err)
{
	struct span steps;
	struct path path;
	int rc = path_join(&path, dir, JOURNAL_FILE, err);

	*kind = JOURNAL_NONE;
	if (!rc)
		rc = file_read(out, path.text, err);
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	return check(&steps, kind, buffer_span(out), dir, err);
}

static int note_parent(struct string_list *unsynced, const char *path, struct vcs_error *err)
{
	struct path parent;
	int rc = path_parent(&parent, path, err);

	return rc ? rc : string_list_add(unsynced, parent.text, err);
}

static int sync_noted(struct string_list *unsynced, struct vcs_error *err)
{
	int rc = 0;

	string_list_sort(unsynced);
	for (size_t i = 0; !rc && i < unsynced->count; i++) {
		const char *dir = unsynced->items[i];

		if ((!i || strcmp(dir, unsynced->items[i - 1]) != 0) && path_exists(dir))
			rc = dir_sync(dir, err);
	}
	string_list_release(unsynced);
	return rc;
}

/* A step that an earlier run took is noted too: that run may have died before it synced. */
static int move(struct string_list *unsynced, const struct step *step, const char *dir,
		struct vcs_error *err)
{
	struct path from, to;
	int rc = path_join(&from, dir, step->from, err);

	if (!rc)
		rc = path_join(&to, dir, step->to, err);
	if (!rc && path_exists(from.text) && (step->letter == STEP_IN || !path_exists(to.text)))
		rc = file_rename(from.text, to.text, err);
	if (!rc)
		rc = note_parent(unsynced, to.text, err);
	return rc ? rc : note_parent(unsynced, from.text, err);
}

int journal_replay(struct span journal, const char *dir, struct vcs_error *err)
{
	struct string_list unsynced = { 0 };
	enum journal_kind kind;
	struct span steps;
	struct step step;
	int rc = check(&steps, &kind, journal, dir, err);

	while (!rc && take_step(&step, &steps))
		rc = step.letter == STEP_SYNC ? sync_noted(&unsynced, err) :
						move(&unsynced, &step, dir, err);
	string_list_release(&unsynced);
	return rc;
}
