/*
 * The file is MAGIC and the letter of its kind; for each step its letter and two paths, each ended
 * by a NUL; and END.
 */
#include "objects/convert/inplace/journal.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/move.h"
#include "lib/small_file.h"
#include "objects/convert/format_version.h"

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
	struct span header = { 0 }, start = journal;
	uint64_t version;
	struct path path;
	struct step step;
	bool sound = cursor_take(&header, &journal, HEADER_SIZE) &&
		     !memcmp(header.data, MAGIC, strlen(MAGIC));
	int rc = path_join(&path, dir, JOURNAL_FILE, err);

	if (!rc)
		rc = format_version_take(&version, &start, TAG, 1, path.text, err);
	if (rc)
		return rc;
	*steps = journal;
	while (sound && journal.size > 1)
		sound = take_step(&step, &journal);
	if (!sound || !journal.size || journal.data[0] != END)
		return error_set(err, VCS_ECORRUPT, "%s is damaged", path.text);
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

/* A journal taken apart, and the paths of the step in hand. */
struct replay {
	const char *dir;
	struct step *steps;
	size_t count;
	size_t capacity;
	struct string_list unsynced;
	struct path from;
	struct path to;
	struct path transit;
};

static int replay_begin(struct replay *replay, struct span journal, struct vcs_error *err)
{
	enum journal_kind kind;
	struct span steps;
	struct step step;
	int rc = check(&steps, &kind, journal, replay->dir, err);

	while (!rc && take_step(&step, &steps)) {
		rc = ARRAY_RESERVE(replay->steps, replay->capacity, replay->count + 1, err);
		if (!rc)
			replay->steps[replay->count++] = step;
	}
	return rc;
}

static void replay_release(struct replay *replay)
{
	free(replay->steps);
	string_list_release(&replay->unsynced);
}

static int turn_to(struct replay *replay, size_t number, struct vcs_error *err)
{
	int rc = path_join(&replay->from, replay->dir, replay->steps[number].from, err);

	if (!rc)
		rc = path_join(&replay->to, replay->dir, replay->steps[number].to, err);
	return rc ? rc :
		    path_format(&replay->transit, err, "%s/" WORK_DIR "/transit-%zu", replay->dir,
				number);
}

static bool is_to_do(const struct replay *replay, size_t number)
{
	uint8_t letter = replay->steps[number].letter;

	return letter != STEP_SYNC && (path_exists(replay->transit.text) ||
				       (path_exists(replay->from.text) &&
					(letter == STEP_IN || !path_exists(replay->to.text))));
}

static int note_parents(struct replay *replay, struct vcs_error *err)
{
	int rc = note_parent(&replay->unsynced, replay->to.text, err);

	return rc ? rc : note_parent(&replay->unsynced, replay->from.text, err);
}

/* A step that an earlier run took is noted too: that run may have died before it synced. */
static int step_forward(struct replay *replay, size_t number, struct vcs_error *err)
{
	int rc;

	if (replay->steps[number].letter == STEP_SYNC)
		return sync_noted(&replay->unsynced, err);
	rc = turn_to(replay, number, err);
	if (!rc && is_to_do(replay, number))
		rc = move_path(replay->from.text, replay->to.text, replay->transit.text, err);
	return rc ? rc : note_parents(replay, err);
}

int journal_replay(struct span journal, const char *dir, struct vcs_error *err)
{
	struct replay replay = { .dir = dir };
	int rc = replay_begin(&replay, journal, err);

	for (size_t i = 0; !rc && i < replay.count; i++)
		rc = step_forward(&replay, i, err);
	replay_release(&replay);
	return rc;
}

/* A HEAD is replaced rather than moved out. *@copy is that of the old one, or else empty. */
static int find_replaced(struct path *copy, const struct replay *replay, size_t number,
			 struct vcs_error *err)
{
	const char *live = replay->steps[number].to, *outgoing = OUTGOING_DIR;
	int rc;

	copy->text[0] = '\0';
	if (replay->steps[number].letter != STEP_IN || !string_ends_with(live, "/HEAD"))
		return 0;
	for (size_t i = 0; i < number; i++) {
		if (!strcmp(replay->steps[i].from, live))
			return 0;
		if (!strcmp(replay->steps[i].from, OUTGOING_DIR))
			outgoing = replay->steps[i].to;
	}
	rc = path_format(copy, err, "%s/%s/%s", replay->dir, outgoing, live);
	if (!rc && !path_exists(copy->text))
		copy->text[0] = '\0';
	return rc;
}

/* Copies instead of renaming, since git would not recognise a repository without HEAD. */
static int restore_head(const struct replay *replay, const char *old, struct vcs_error *err)
{
	const char *from = replay->from.text, *live = replay->to.text;
	struct path work;
	int rc = path_join(&work, replay->dir, WORK_DIR, err);

	if (!rc && !path_exists(from))
		rc = copy_over(live, from, work.text, err);
	return rc ? rc : copy_over(old, live, work.text, err);
}

static int step_back(struct replay *replay, size_t number, struct vcs_error *err)
{
	const char *from = replay->from.text, *to = replay->to.text;
	struct path old;
	int rc;

	/* The disk's failure to sync may be the very reason for going back. */
	if (replay->steps[number].letter == STEP_SYNC) {
		(void)sync_noted(&replay->unsynced, NULL);
		return 0;
	}
	rc = turn_to(replay, number, err);
	if (!rc)
		rc = find_replaced(&old, replay, number, err);
	if (rc)
		return rc;
	if (old.text[0])
		rc = restore_head(replay, old.text, err);
	else if (path_exists(replay->transit.text))
		rc = move_contents(replay->transit.text, from, err);
	else if (path_exists(to) && !path_exists(from))
		rc = file_rename(to, from, err);
	else if (path_exists(to) && replay->steps[number].letter == STEP_OUT)
		rc = error_set(err, VCS_ECONFLICT, "%s is in the way", from);
	return rc ? rc : note_parents(replay, err);
}

/* Counts the steps that are done, and the next, which may have begun. */
static int count_begun(size_t *out, struct replay *replay, struct vcs_error *err)
{
	for (*out = 0; *out < replay->count;) {
		size_t number = (*out)++;
		int rc = turn_to(replay, number, err);

		if (rc || is_to_do(replay, number))
			return rc;
		if (string_starts_with(replay->steps[number].from, CONFIGS_DIR "/"))
			return error_set(err, VCS_ECONFLICT, "%s is in use again", replay->to.text);
	}
	return 0;
}

int journal_roll_back(struct span journal, const char *dir, struct vcs_error *err)
{
	struct replay replay = { .dir = dir };
	size_t begun = 0;
	int rc = replay_begin(&replay, journal, err);

	if (!rc)
		rc = count_begun(&begun, &replay, err);
	while (!rc && begun--)
		rc = step_back(&replay, begun, err);
	(void)sync_noted(&replay.unsynced, NULL);
	replay_release(&replay);
	return rc;
}
