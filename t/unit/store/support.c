#include "t/unit/store/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "objects/pack/pack_index.h"
#include "objects/store/loose.h"

struct vcs_error last_error;

void assert_error_says(const char *words)
{
	if (!strstr(last_error.message, words))
		fail_msg("\"%s\" lacks \"%s\"", last_error.message, words);
}

void assert_same(struct span actual, struct span expected)
{
	assert_int_equal(actual.size, expected.size);
	assert_true(span_equal(actual, expected));
}

uint64_t next_random(uint64_t *seed)
{
	*seed = *seed * 6364136223846793005 + 1442695040888963407;
	return *seed ^ *seed >> 32;
}

void append_noise(struct buffer *out, size_t size, uint64_t *seed)
{
	while (size--)
		buffer_append_byte(out, (uint8_t)('a' + next_random(seed) % 26));
}

void append_seq(struct buffer *out, unsigned last)
{
	for (unsigned line = 1; line <= last; line++)
		buffer_printf(out, "%u\n", line);
}

void append_hex(struct buffer *out, const char *hex)
{
	size_t size = strlen(hex) / 2;

	assert_true(hex_decode(buffer_extend(out, size), hex, size));
}

void append_deflated(struct buffer *out, struct span plain)
{
	uLongf size = compressBound(plain.size);

	assert_true(buffer_reserve(out, size));
	assert_int_equal(compress2(out->data + out->size, &size, plain.data, plain.size, 1), Z_OK);
	out->size += size;
}

int collect(void *buffer, struct span chunk, struct vcs_error *err)
{
	buffer_append_span(buffer, chunk);
	return buffer_check(buffer, err);
}

struct vcs_oid id_from_hex(const char *hex)
{
	struct vcs_oid id = { { 0 } };

	assert_true(hex_decode(id.bytes, hex, strlen(hex) / 2));
	return id;
}

struct vcs_oid made_up_id(uint32_t number)
{
	struct vcs_oid id = { { 0 } };

	store_le32(id.bytes, number);
	return id;
}

void put_bytes(const char *path, struct span bytes)
{
	struct path dir;
	FILE *file;

	assert_ok(path_parent(&dir, path, ERR));
	assert_ok(dir_create(dir.text, ERR));
	unlink(path);
	file = fopen(path, "w");
	assert_non_null(file);
	assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
	assert_ok(fclose(file));
}

void put_loose_file(const char *objects_dir, struct vcs_oid id, struct span file)
{
	struct path path;

	assert_ok(loose_path(&path, objects_dir, &id, hash_sha1(), ERR));
	put_bytes(path.text, file);
}

void put_loose_blob(const char *objects_dir, struct vcs_oid id, const char *text)
{
	struct buffer plain = { 0 }, file = { 0 };

	buffer_printf(&plain, "blob %zu%c%s", strlen(text), 0, text);
	append_deflated(&file, buffer_span(&plain));
	put_loose_file(objects_dir, id, buffer_span(&file));
	buffer_release(&plain);
	buffer_release(&file);
}

static void append_entry(struct buffer *pack, const struct crafted_entry *entry)
{
	uint64_t size = entry->stated_size ? entry->stated_size : entry->data.size;
	uint8_t byte = (uint8_t)(entry->kind << 4 | (size & 15));

	for (size >>= 4; size; size >>= 7) {
		buffer_append_byte(pack, byte | 0x80);
		byte = size & 0x7f;
	}
	buffer_append_byte(pack, byte);
	if (entry->kind == PACK_REF_DELTA) {
		struct vcs_oid base = made_up_id(entry->base);

		buffer_append(pack, &base, hash_sha1()->digest_size);
	}
	append_deflated(pack, entry->data);
}

struct path put_pack(const struct crafted_entry *entries, size_t count)
{
	struct vcs_oid *ids = array_new(count, sizeof(*ids));
	uint64_t *offsets = array_new(count, sizeof(*offsets));
	uint32_t *crcs = array_new(count, sizeof(*crcs));
	struct oid_view view = { .ids = ids, .count = count };
	struct pack_contents contents = {
		.hash = hash_sha1(), .ids = &view, .offsets = offsets, .crcs = crcs
	};
	struct newfile file = { .skip_sync = true };
	struct buffer pack = { 0 };
	struct path stem;

	buffer_append_span(&pack, BYTES("PACK\0\0\0\2"));
	store_be32(buffer_extend(&pack, 4), (uint32_t)count);
	for (size_t i = 0; i < count; i++) {
		ids[i] = made_up_id(entries[i].name);
		offsets[i] = pack.size;
		append_entry(&pack, &entries[i]);
	}
	hash_buffer(contents.checksum.bytes, hash_sha1(), pack.data, pack.size);
	buffer_append(&pack, &contents.checksum, hash_sha1()->digest_size);
	assert_ok(dir_create("objects/pack", ERR));
	assert_ok(newfile_create(&file, "objects/pack", "tmp", 0644, ERR));
	assert_ok(newfile_write(&file, pack.data, pack.size, ERR));
	assert_ok(pack_publish(&file, NULL, "objects/pack", &contents, 1, ERR));
	assert_ok(path_format(&stem, ERR, "objects/pack/pack-%s",
			      oid_hex(&contents.checksum, hash_sha1()).text));
	newfile_release(&file);
	buffer_release(&pack);
	free(ids);
	free(offsets);
	free(crcs);
	return stem;
}

struct path with_extension(const struct path *stem, const char *extension)
{
	struct path path;

	assert_ok(path_format(&path, ERR, "%s.%s", stem->text, extension));
	return path;
}

struct odb_reader open_reader(void)
{
	struct odb_reader reader = { 0 };

	assert_ok(odb_open(&reader.odb, "objects", hash_sha1(), ERR));
	return reader;
}

void close_reader(struct odb_reader *reader)
{
	odb_reader_release(reader);
	odb_free(reader->odb);
}

void assert_blob(struct odb_reader *reader, struct vcs_oid id, struct span body)
{
	struct buffer found = { 0 };
	struct object_info info;
	enum vcs_object_type type;

	assert_ok(odb_read_info(&info, reader, &id, ERR));
	assert_int_equal(info.type, VCS_OBJECT_BLOB);
	assert_int_equal(info.size, body.size);
	assert_ok(odb_read(&found, &type, reader, &id, ERR));
	assert_int_equal(type, VCS_OBJECT_BLOB);
	assert_same(buffer_span(&found), body);
	buffer_clear(&found);
	assert_ok(odb_stream(reader, &id, collect, &found, ERR));
	assert_same(buffer_span(&found), body);
	buffer_release(&found);
}

int try_read(struct odb_reader *reader, struct vcs_oid id)
{
	struct buffer body = { 0 };
	enum vcs_object_type type;
	int rc = odb_read(&body, &type, reader, &id, ERR);

	buffer_release(&body);
	return rc;
}
