"""Walk the records of an MCAP file from its start, as far as they are whole.

The mcap library's StreamReader builds an object for every message, and believes any length that it
reads. This skips unwanted messages cheaply, and checks each length before it allocates.
"""

import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO

import zstandard
from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC

MAX_RECORD = 256 * 2**20  # bytes, unpacked; the logger's chunks hold about 1 MiB
FIRST_RECORD = len(MCAP0_MAGIC)

_HEAD = struct.Struct("<BQ")  # opcode, length
_CHUNK = struct.Struct("<16xQI")  # unpacked size, CRC
_MESSAGE = struct.Struct("<BQH4xQ8x")  # head, channel, log time
_LENGTH = struct.Struct("<I")


class Damage(Exception):
    """The bytes are not what a writer wrote, as opposed to merely ending early."""


def records(file: BinaryIO, offset: int = FIRST_RECORD) -> Iterator[tuple[int, int, bytes]]:
    """(offset, opcode, content) of each whole record. Zeros, as a power cut leaves, count as the end."""
    file.seek(offset)
    while len(head := file.read(_HEAD.size)) == _HEAD.size and any(head):
        opcode, length = _HEAD.unpack(head)
        if length > MAX_RECORD:
            raise Damage("a record makes no sense")
        if len(content := file.read(length)) < length:
            return
        yield offset, opcode, content
        offset += _HEAD.size + length


def check_skipped(opcode: int, content: bytes) -> None:
    """Between chunks lie only their indexes, and then the end. Anything else may be a chunk that is lost."""
    is_index = opcode == Opcode.MESSAGE_INDEX and _LENGTH.unpack_from(content, 2)[0] == len(content) - 6
    if not (is_index or (opcode == Opcode.DATA_END and len(content) == 4)):
        raise Damage("a record makes no sense")


def unpack_chunk(content: bytes) -> bytes:
    size, crc = _CHUNK.unpack_from(content)
    compression, at = text_at(content, _CHUNK.size)
    data = content[at + 8 :]
    if compression not in ("zstd", "") or size > MAX_RECORD:
        raise Damage("a chunk is too large, or not compressed with zstd")
    if compression:
        try:
            data = zstandard.ZstdDecompressor().stream_reader(data).read(size)
        except zstandard.ZstdError:
            raise Damage("a chunk does not unpack") from None
    if len(data) != size or (crc and zlib.crc32(data) != crc):
        raise Damage("a chunk fails its checksum")
    return data


def chunk_messages(data: bytes, channels: dict[int, str]) -> Iterator[tuple[str, int, int, int]]:
    """(topic, log time, start, end) of each message in an unpacked chunk. Adds to `channels` on the way."""
    unpack, start_of_data, message = _MESSAGE.unpack_from, _MESSAGE.size, int(Opcode.MESSAGE)
    at, size, head = 0, len(data), _HEAD.size
    while at < size:
        if data[at] == message:
            _, length, channel, time = unpack(data, at)
            yield channels[channel], time, at + start_of_data, at + head + length
        else:
            opcode, length = _HEAD.unpack_from(data, at)
            if opcode == Opcode.CHANNEL:
                channel = int.from_bytes(data[at + head : at + head + 2], "little")
                channels[channel] = text_at(data, at + head + 4)[0].removeprefix("/")
        at += head + length


def metadata(content: bytes) -> tuple[str, dict[str, str]]:
    name, at = text_at(content, 0)
    at, values = at + _LENGTH.size, {}
    while at < len(content):
        key, at = text_at(content, at)
        values[key], at = text_at(content, at)
    return name, values


def text_at(data: bytes, at: int) -> tuple[str, int]:
    """A length-prefixed string, and where it ends."""
    start = at + _LENGTH.size
    end = start + _LENGTH.unpack_from(data, at)[0]
    return data[start:end].decode(), end
