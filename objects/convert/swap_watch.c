#include "objects/convert/swap_watch.h"

#include <sys/stat.h>

#include "lib/file.h"
#include "lib/system/system.h"

static struct timespec last_change(const struct vcs_repo *repo, const char *name)
{
	struct path path;
	struct stat info;

	if (path_join(&path, repo->common_dir, name, NULL) || stat(path.text, &info))
		return (struct timespec){ 0 };
	return stat_ctime(&info);
}

void swap_watch_begin(struct swap_watch *watch, const struct vcs_repo *repo)
{
	*watch = (struct swap_watch){ repo, last_change(repo, "config"), last_change(repo, "refs"),
				      last_change(repo, "vcs") };
}

static bool differ(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec || a.tv_nsec != b.tv_nsec;
}

/* A swap replaces the config, but so does `git config`, which leaves those directories alone. */
static bool shows_swap(const struct swap_watch *watch)
{
	struct swap_watch now;

	swap_watch_begin(&now, watch->repo);
	return differ(now.config, watch->config) &&
	       (differ(now.refs, watch->refs) || differ(now.own_dir, watch->own_dir));
}

int swap_watch_check(const struct swap_watch *watch, int rc, struct vcs_error *err)
{
	struct vcs_error cause;

	if (!watch->repo)
		return rc;
	if (repo_check_unswapped(watch->repo, &cause) && (!rc || cause.code == VCS_ECONFLICT))
		return error_set(err, error_nonzero(cause.code), "%s", cause.message);
	if (!shows_swap(watch))
		return rc;
	return error_set(
		err, VCS_ECONFLICT,
		"%s changed while this command ran, as if converted in place and back; run the command again",
		watch->repo->common_dir);
}
