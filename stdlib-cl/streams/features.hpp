// What a kernel does with streams, as constants. The translator makes `usesX()` true in a kernel that reaches a call of
// `noteX()`. So code that takes any `std::ostream&` has only the cases that its kernel can meet.
#pragma once

namespace rhizome::device {

/// It makes a stream, or gives the console another buffer. Otherwise it formats nothing itself.
bool usesOwnStreams() noexcept asm("rhizome.uses.ownStreams");
void noteOwnStreams() noexcept asm("rhizome.notes.ownStreams");

/// It may meet `std::cout`, `cerr` or `clog`. The translator finds that out without a note.
bool usesConsole() noexcept asm("rhizome.uses.console");

/// It calls `rdbuf(buffer)`.
bool usesRedirection() noexcept asm("rhizome.uses.redirection");
void noteRedirection() noexcept asm("rhizome.notes.redirection");

/// It calls `tie(stream)`.
bool usesTies() noexcept asm("rhizome.uses.ties");
void noteTies() noexcept asm("rhizome.notes.ties");

/// It calls `exceptions(mask)`.
bool usesExceptionMasks() noexcept asm("rhizome.uses.exceptionMasks");
void noteExceptionMasks() noexcept asm("rhizome.notes.exceptionMasks");

}  // namespace rhizome::device
