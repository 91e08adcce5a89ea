# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
import zlib

from support import *

LOW, HIGH, BINOMIAL = 0.015, 0.08, {-2: 1, -1: 4, 0: 6, 1: 4, 2: 1}


def write_png(path, rows):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 0, 0, 0, 0)
    pixels = zlib.compress(b"".join(bytes([0, *row]) for row in reversed(rows)))
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + pixels) + chunk(b"IEND"))
    return path


def blur(x, y):
    total = sum(a * b * clamped(grey, x + i, y + j) for i, a in BINOMIAL.items() for j, b in BINOMIAL.items())
    return total / 256 / 255


def sobel(x, y):
    sides = ((-1, 1), (0, 2), (1, 1))
    return (sum(w * (clamped(smooth, x + 1, y + s) - clamped(smooth, x - 1, y + s)) for s, w in sides) / 8,
            sum(w * (clamped(smooth, x + s, y + 1) - clamped(smooth, x + s, y - 1)) for s, w in sides) / 8)


def is_ridge(x, y):
    angle = round(math.atan2(*reversed(sobel(x, y))) / (math.pi / 4)) * math.pi / 4
    dx, dy = round(math.cos(angle)), round(math.sin(angle))
    return steepness[x, y] > max(LOW, steepness.get((x + dx, y + dy), 0), steepness.get((x - dx, y - dy), 0))


# A disc that fades to the west, and a faint square that is joined to no strong edge.
grey = [[random.randrange(20) + 4 * x * (math.hypot(x - 24, y - 18) < 14) + 30 * (x > 44 and y < 12)
         for x in range(56)] for y in range(40)]
run(input=write_png("picture.png", grey), low=LOW, high=HIGH, result="edges.npy")

smooth = tabulate(grey, blur)
steepness = {(x, y): math.hypot(*sobel(x, y)) for x in range(56) for y in range(40)}
ridges = {place for place in steepness if is_ridge(*place)}
edges = [place for place in ridges if steepness[place] > HIGH]
strong = len(edges)
for x, y in edges:
    edges += {(x + i, y + j) for i in (-1, 0, 1) for j in (-1, 0, 1)} & ridges - set(edges)
assert 0 < strong < len(edges) < len(ridges)
assert read_npy("edges.npy") == tabulate(grey, lambda x, y: (x, y) in edges)
