#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/file.h"
#include "lib/newfile.h"
#include "objects/repo/config/config.h"
#include "objects/repo/create.h"
#include "objects/repo/format.h"

struct template_copy {
	const char *git_dir;
	const char *template;
	const struct sharing *sharing;
	struct string_list dirs; /* those met so far, relative to both */
};

static int copy_link(const char *to, const char *from, struct vcs_error *err)
{
	struct path target;
	ssize_t size = readlink(from, target.text, sizeof(target.text) - 1);

	if (size < 0)
		return error_from_errno(err, "cannot read the link %s", from);
	target.text[size] = '\0';
	return symlink(target.text, to) ? error_from_errno(err, "cannot create %s", to) : 0;
}

static int copy_file(const struct template_copy *copy, const char *to, const char *from,
		     mode_t mode, struct vcs_error *err)
{
	struct newfile file = { .sharing = copy->sharing };
	struct buffer text = { 0 };
	int rc = file_read(&text, from, err);

	if (!rc)
		rc = newfile_create(&file, copy->git_dir, "tmp_template_",
				    mode & 0111 ? 0777 : 0666, err);
	if (!rc)
		rc = newfile_write(&file, text.data, text.size, err);
	if (!rc)
		rc = newfile_commit(&file, to, err);
	newfile_release(&file);
	buffer_release(&text);
	return rc;
}

static int copy_entry(struct template_copy *copy, const char *name, struct vcs_error *err)
{
	struct path from, to;
	struct stat info;
	int rc = path_join(&from, copy->template, name, err);

	if (!rc)
		rc = path_join(&to, copy->git_dir, name, err);
	if (!rc && lstat(from.text, &info))
		rc = error_from_errno(err, "cannot examine %s", from.text);
	if (rc || (path_exists(to.text) && !(S_ISDIR(info.st_mode) && path_is_directory(to.text))))
		return rc;
	if (S_ISLNK(info.st_mode))
		return copy_link(to.text, from.text, err);
	if (S_ISREG(info.st_mode))
		return copy_file(copy, to.text, from.text, info.st_mode, err);
	if (!S_ISDIR(info.st_mode))
		return 0;
	rc = dir_create_shared(to.text, copy->sharing, err);
	return rc ? rc : string_list_add(&copy->dirs, name, err);
}

/* Copies what @git_dir lacks from the directory @template. As in git, dot files stay behind. */
static int template_copy(const char *git_dir, const char *template, const struct sharing *sharing,
			 struct vcs_error *err)
{
	struct template_copy copy = { git_dir, template, .sharing = sharing };
	struct string_list names = { 0 };
	struct path path;
	int rc = string_list_add(&copy.dirs, ".", err);

	for (size_t i = 0; !rc && i < copy.dirs.count; i++) {
		rc = path_join(&path, template, copy.dirs.items[i], err);
		if (!rc)
			rc = dir_list(&names, path.text, err);
		for (size_t n = 0; !rc && n < names.count; n++) {
			rc = path_join(&path, copy.dirs.items[i], names.items[n], err);
			if (!rc && names.items[n][0] != '.')
				rc = copy_entry(&copy, path.text, err);
		}
	}
	string_list_release(&names);
	string_list_release(&copy.dirs);
	return rc;
}

static int choose_ref_format(enum ref_format *out, const struct config *config,
			     struct vcs_error *err)
{
	const char *setting = "GIT_REFERENCE_BACKEND", *text;
	struct ref_storage storage = { REF_FORMAT_FILES };
	int rc = 0;

	if (!getenv(setting))
		setting = "GIT_DEFAULT_REF_FORMAT";
	text = getenv(setting);
	if (!text) {
		setting = "init.defaultRefFormat";
		rc = config_get_string(&text, config, setting, err);
	}
	if (rc || !text)
		return rc;
	rc = ref_storage_parse(&storage, text, err);
	if (!rc && storage.dir.text[0])
		rc = error_set(err, VCS_EUNSUPPORTED,
			       "vcs cannot create refs outside the repository; use `git init`");
	*out = storage.format;
	return rc ? error_wrap(err, rc, "%s", setting) : 0;
}

/* @out stays empty if there is none. */
static int find_template(struct path *out, const struct config *config, struct vcs_error *err)
{
	const char *named = getenv("GIT_TEMPLATE_DIR");
	int rc = named ? path_format(out, err, "%s", named) :
			 config_get_path(out, config, "init.templateDir", err);

	/* git carries on without it too. */
	if (!path_is_directory(out->text))
		out->text[0] = '\0';
	return rc;
}

/* The config of a template becomes the repository's, so it overrides the user's files. */
static int read_sharing(struct sharing *out, const struct config *user, const char *template_config,
			struct vcs_error *err)
{
	static const char key[] = "core.sharedRepository";
	const struct config_entry *entry = config_find(user, key);
	struct config *own = NULL;
	int rc = template_config ? config_load_file(&own, template_config, err) : 0;

	if (own && config_find(own, key) && !(entry && entry->scope == CONFIG_ENVIRONMENT))
		user = own;
	if (!rc)
		rc = sharing_from_config(out, user, err);
	out->give_away = false; /* a new repository is its maker's */
	config_free(own);
	return rc;
}

/* @git_dir may hold files that are not ours. */
static int share_created(const char *git_dir, const struct sharing *sharing, struct vcs_error *err)
{
	static const char *const parts[] = { ".",	"config",	"HEAD",
					     "objects", "objects/info", "objects/pack",
					     "refs",	"refs/heads",	"refs/tags",
					     "reftable" };
	struct string_list tables = { 0 };
	struct path path;
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(parts); i++) {
		rc = path_join(&path, git_dir, parts[i], err);
		if (!rc && path_exists(path.text))
			rc = sharing_apply_path(sharing, path.text, err);
	}
	if (!rc)
		rc = path_join(&path, git_dir, "reftable", err);
	if (!rc)
		rc = dir_list_optional(&tables, path.text, err);
	for (size_t i = 0; !rc && i < tables.count; i++) {
		rc = path_format(&path, err, "%s/reftable/%s", git_dir, tables.items[i]);
		if (!rc)
			rc = sharing_apply_path(sharing, path.text, err);
	}
	string_list_release(&tables);
	return rc;
}

/* The numbers that every version of git reads. */
static void spell_sharing(char *out, size_t size, const struct sharing *sharing)
{
	if (sharing->exact)
		snprintf(out, size, "0%o", (unsigned)sharing->mode);
	else
		snprintf(out, size, "%d", sharing->mode & S_IROTH ? 2 : 1);
}

int repo_init(const char *git_dir, const struct repo_layout *layout, struct vcs_error *err)
{
	struct path template = { "" }, template_config;
	struct repo_layout chosen = *layout;
	struct sharing sharing = { 0 };
	struct config *config = NULL;
	char mode[16];
	int rc = config_load(&config, NULL, err);

	if (!rc)
		rc = choose_ref_format(&chosen.ref_format, config, err);
	if (!rc)
		rc = find_template(&template, config, err);
	if (!rc && template.text[0]) {
		rc = path_join(&template_config, template.text, "config", err);
		chosen.base_config = template_config.text;
	}
	if (!rc)
		rc = read_sharing(&sharing, config, chosen.base_config, err);
	spell_sharing(mode, sizeof(mode), &sharing);
	chosen.shared = sharing.mode ? mode : NULL;
	if (!rc)
		rc = repo_create(git_dir, &chosen, err);
	if (!rc && sharing.mode)
		rc = share_created(git_dir, &sharing, err);
	if (!rc && template.text[0])
		rc = template_copy(git_dir, template.text, &sharing, err);
	config_free(config);
	return rc;
}
