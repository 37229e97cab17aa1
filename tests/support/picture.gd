## A rendered frame.

const BACKGROUND := Color(0.5, 0.0, 0.5)
## How far a channel, out of 255, may be off before a pixel counts as different.
const TOLERANCE := 8

var image: Image
var _bytes: PackedByteArray


func _init(frame: Image):
	image = frame
	image.convert(Image.FORMAT_RGB8)
	_bytes = image.get_data()


func area():
	return image.get_width() * image.get_height()


func color(pixel):
	return image.get_pixelv(pixel.clamp(Vector2i.ZERO, image.get_size() - Vector2i.ONE))


func is_covered(pixel):
	return not is_like(color(pixel), BACKGROUND, 0.03)


## The number of pixels that are not background.
func covered():
	var count = 0
	for at in range(0, _bytes.size(), 3):
		if _bytes[at + 1] > 6 or absi(_bytes[at] - 128) > 6 or absi(_bytes[at + 2] - 128) > 6:
			count += 1
	return count


## The number of pixels that are background in `other` and not here.
func covered_beyond(other):
	var theirs: PackedByteArray = other.image.get_data()
	var total = 0
	for at in range(0, _bytes.size(), 3):
		if _is_background(theirs, at) and not _is_background(_bytes, at):
			total += 1
	return total


## The columns from `left` up to `right`.
func columns(left, right):
	return get_script().new(image.get_region(Rect2i(left, 0, right - left, image.get_height())))


func share_gone():
	return 1.0 - covered() / float(area())


## The number of pixels whose colour passes `is_wanted`.
func count(is_wanted):
	var total = 0
	for y in image.get_height():
		for x in image.get_width():
			total += 1 if is_wanted.call(image.get_pixel(x, y)) else 0
	return total


func count_like(wanted, tolerance = 0.1):
	return count(func(found): return is_like(found, wanted, tolerance))


func differences(other, tolerance = TOLERANCE):
	var theirs: PackedByteArray = other.image.get_data()
	if theirs == _bytes:
		return 0
	var total = 0
	for at in range(0, _bytes.size(), 3):
		var red = absi(_bytes[at] - theirs[at])
		if max(red, absi(_bytes[at + 1] - theirs[at + 1]), absi(_bytes[at + 2] - theirs[at + 2])) > tolerance:
			total += 1
	return total


static func is_like(a, b, tolerance):
	return max(absf(a.r - b.r), absf(a.g - b.g), absf(a.b - b.b)) <= tolerance


static func _is_background(bytes, at):
	return bytes[at + 1] <= 6 and absi(bytes[at] - 128) <= 6 and absi(bytes[at + 2] - 128) <= 6
