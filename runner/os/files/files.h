// Reading and writing files and folders. The caller frees the texts and lists that these functions fill.
#pragma once

#include "base/error.h"
#include "base/string_list.h"
#include "base/text.h"
#include "runner/os/files/paths.h"

// Fails, with the reason, on what is missing, forbidden or a folder.
bool file_is_readable(const char *path, Error *error);
// Adds the file's bytes to `text`. A file of more than `limit` bytes is an error.
bool file_read(const char *path, size_t limit, Text *text, Error *error);
// The same for a file that a person saved: the result is UTF-8 with \n line ends and no byte order mark.
bool file_read_text(const char *path, size_t limit, Text *text, Error *error);
// Does that conversion in place. Fails on bytes that are not text.
bool file_decode_text(Text *text, Error *error);
// The same two for code, whose UTF-8 stays as it is whatever else the file holds. Only a byte that is in no UTF-8
// character is taken as Windows-1252: nvcc ignores such a byte in a comment, and refuses it in a string.
bool file_read_source(const char *path, size_t limit, Text *text, Error *error);
bool file_decode_source(Text *text, Error *error);
// In place, from an encoding as iconv names it; "UTF-16" goes by the byte order mark. A failure changes nothing.
bool text_convert_to_utf8(Text *text, const char *encoding);
// Replaces the file in one step and flushes it to disk, so that a crash leaves the old content or the new.
bool file_write(const char *path, const void *bytes, size_t length, Error *error);
// Removes what a file_write in that folder left when its process, on this machine, was killed.
void folder_sweep(const char *path);
// For files that can be made again: neither atomic nor flushed.
bool file_write_scratch(const char *path, const void *bytes, size_t length, Error *error);
// Adds a file's bytes from its start, stopping soon after `limit`.
void descriptor_read(int descriptor, size_t limit, Text *text);
bool descriptor_write(int descriptor, const void *bytes, size_t length);

// Makes missing parents too.
bool folder_make(const char *path, Error *error);
// Whether a small file can be written there now. It tries, because a quota shows in no other way.
bool folder_takes_writes(const char *path, Error *error);
// Names in byte order, without those that start with a dot.
bool folder_list(const char *path, Strings *names, Error *error);
// A folder that can be read, and in which folder_list finds nothing.
bool folder_is_empty(const char *path);
// Bytes that a file or a whole tree takes on disk, counting at least a block for each name.
size_t path_size(const char *path);
// Removes a file or a whole tree, never following links.
void path_remove(const char *path);
