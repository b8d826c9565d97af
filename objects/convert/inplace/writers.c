#include "objects/convert/inplace/writers.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/claim.h"
#include "lib/running.h"
#include "objects/repo/locate.h"

/* Interrupted fetches leave temporary packs behind, and git keeps those for two weeks. */
#define STALE_PACK_SECONDS ((time_t)24 * 60 * 60)
/* A prompt's `git status`, or the maintenance that follows a commit, is soon over. */
#define PROCESS_ATTEMPTS 10
#define PROCESS_PAUSE_NANOSECONDS 30000000
#define SHOWN_COMMAND_SIZE 80

bool is_quarantine(const char *name)
{
	/* The second is its name before git 2.35. */
	return string_starts_with(name, "tmp_objdir-") || string_starts_with(name, "incoming-");
}

/* A hook may keep a push waiting for any time, so age proves nothing here. */
static int check_quarantine(const char *path, const char *name, struct vcs_error *err)
{
	if (!is_quarantine(name))
		return 0;
	return error_set(
		err, VCS_ELOCKED,
		"git is receiving objects in %s; wait for it. If no git runs there, on any host, a push was cut off: move that directory out of the repository",
		path);
}

/* One of ours, whose writer is known to be dead. */
static bool is_abandoned(const char *path, const char *name)
{
	int fd = strstr(name, claim_mark().text) ? claim_abandoned(path) : -1;

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static int check_temporary_pack(const char *path, const char *name, struct vcs_error *err)
{
	struct stat info;

	if (!(string_starts_with(name, "tmp_") || string_starts_with(name, ".tmp-")) ||
	    is_abandoned(path, name) || lstat(path, &info) ||
	    info.st_mtime < time(NULL) - STALE_PACK_SECONDS)
		return 0;
	return error_set(
		err, VCS_ELOCKED,
		"a pack is being written as %s; wait for it. If no git or vcs runs there, on any host, it was cut off: move the files tmp_* and .tmp-* in that directory out of the repository",
		path);
}

typedef int entry_check(const char *path, const char *name, struct vcs_error *err);

static int check_entries(const char *common_dir, const char *folder, entry_check *check,
			 struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path dir, path;
	int rc = path_join(&dir, common_dir, folder, err);

	if (!rc)
		rc = dir_list_optional(&names, dir.text, err);
	for (size_t i = 0; !rc && i < names.count; i++) {
		rc = path_join(&path, dir.text, names.items[i], err);
		if (!rc)
			rc = check(path.text, names.items[i], err);
	}
	string_list_release(&names);
	return rc;
}

int writers_check_files(const char *common_dir, struct vcs_error *err)
{
	int rc = check_entries(common_dir, "objects", check_quarantine, err);

	return rc ? rc : check_entries(common_dir, "objects/pack", check_temporary_pack, err);
}

/* Whether @path, as @process means it, is in the repository or is the top of one of its work trees.
 */
static bool leads_to(const char *common_dir, const struct running_process *process,
		     struct span path)
{
	struct path given, joined, real;
	struct repo_location at;

	if (path_format(&given, NULL, "%.*s", SPAN_ARG(path)) ||
	    path_join(&joined, process->current_dir.text, given.text, NULL) ||
	    path_resolve(&real, joined.text, NULL))
		return false;
	return path_within(real.text, common_dir) ||
	       (!repo_locate_at(&at, real.text, NULL) && !strcmp(at.common_dir.text, common_dir));
}

/* git moves to the top of the work tree, unless it is told where the repository is. */
static bool works_in(const char *common_dir, const struct running_process *process)
{
	bool found = leads_to(common_dir, process, span_of_string(".")), is_value = false;
	struct span rest, word;

	for (rest = process->arguments; !found && cursor_take_until(&word, &rest, '\0');) {
		if (is_value || cursor_skip_prefix(&word, "--git-dir="))
			found = leads_to(common_dir, process, word);
		is_value = span_is(word, "--git-dir");
	}
	for (rest = process->environment; !found && cursor_take_until(&word, &rest, '\0');)
		if (cursor_skip_prefix(&word, "GIT_DIR="))
			found = leads_to(common_dir, process, word);
	return found;
}

static int check_process(void *common_dir, const struct running_process *process,
			 struct vcs_error *err)
{
	struct span words = process->arguments;
	char command[SHOWN_COMMAND_SIZE] = "";

	if (!works_in(common_dir, process))
		return 0;
	for (size_t i = 0; i + 1 < MIN_OF(words.size, sizeof(command)); i++)
		command[i] = (char)(words.data[i] ? words.data[i] : ' ');
	return error_set(err, VCS_ELOCKED,
			 "git is running in %s (process %" PRIu64
			 ", `%s`); wait for it or stop it, and try again",
			 (const char *)common_dir, process->pid, command);
}

int writers_check_processes(const char *common_dir, struct vcs_error *err)
{
	int rc = running_each("git", check_process, (void *)common_dir, err);

	for (unsigned attempt = 1; rc == VCS_ELOCKED && attempt < PROCESS_ATTEMPTS; attempt++) {
		nanosleep(&(struct timespec){ .tv_nsec = PROCESS_PAUSE_NANOSECONDS }, NULL);
		rc = running_each("git", check_process, (void *)common_dir, err);
	}
	return rc;
}

/* The first ref of @list that @other lacks or has with another value; NULL if there is none. */
static const struct ref *first_changed(const struct ref_list *list, const struct ref_list *other)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct ref *ref = &list->refs[i], *namesake = ref_list_find(other, ref->name);

		if (!namesake || !ref_has_value(namesake, ref->target, &ref->id))
			return ref;
	}
	return NULL;
}

int writers_warn_of_late_refs(struct convert_report *report, const char *backup,
			      const struct ref_list *converted, struct vcs_error *err)
{
	struct vcs_repo *old = NULL;
	struct ref_list kept = { 0 };
	const struct ref *late;
	int rc = repo_open(&old, backup, err);

	if (!rc)
		rc = refs_list(&kept, old, err);
	late = rc ? NULL : first_changed(&kept, converted);
	if (!rc && !late)
		late = first_changed(converted, &kept);
	if (late)
		rc = report_warn(
			report, err,
			"git changed %s during the swap, and only %s has that change; stop git, run `vcs convert --undo`, and convert again",
			late->name, backup);
	ref_list_release(&kept);
	repo_free(old);
	return rc;
}
