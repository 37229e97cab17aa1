extends GridContainer
## A control for each setting of an effect or a layer that applies, built from its own property list.

const UNEDITED_TYPES: Array[int] = [TYPE_OBJECT, TYPE_NODE_PATH, TYPE_ARRAY]

var _effect: Resource


func edit(effect: Resource) -> void:
	if _effect:
		_effect.property_list_changed.disconnect(_rebuild)
	_effect = effect
	_effect.property_list_changed.connect(_rebuild, CONNECT_DEFERRED)
	_rebuild()


func _rebuild() -> void:
	for child in get_children():
		remove_child(child)
		child.queue_free()
	var own: Array = ClassDB.class_get_property_list(_effect.get_class(), true).map(
		func(property: Dictionary) -> String: return property.name
	)
	for property in _effect.get_property_list():
		if not property.name in own:
			continue
		if property.usage & PROPERTY_USAGE_GROUP:
			_add_row(property.name, Control.new()).modulate = Color(1.0, 0.7, 0.3)
		elif property.usage & PROPERTY_USAGE_EDITOR and not property.type in UNEDITED_TYPES:
			_add_row(property.name.capitalize(), _control_for(property))


func _add_row(text: String, control: Control) -> Label:
	var label := Label.new()
	label.text = text
	control.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	add_child(label)
	add_child(control)
	return label


func _control_for(property: Dictionary) -> Control:
	var value: Variant = _effect.get(property.name)
	var store := func(chosen: Variant) -> void: _effect.set(property.name, chosen)
	if value is bool:
		var box := CheckBox.new()
		box.button_pressed = value
		box.toggled.connect(store)
		return box
	if value is Color:
		var picker := ColorPickerButton.new()
		picker.color = value
		picker.edit_alpha = property.hint != PROPERTY_HINT_COLOR_NO_ALPHA
		picker.color_changed.connect(store)
		return picker
	if value is Vector3:
		return _vector_row(property.name)
	if property.hint == PROPERTY_HINT_ENUM:
		var options := OptionButton.new()
		for option: String in property.hint_string.split(","):
			options.add_item(option.get_slice(":", 0))
		options.select(value)
		options.item_selected.connect(store)
		return options
	return _number(
		value, property.hint_string.split_floats(",") if property.hint_string else [0, 100, 1], store
	)


func _number(value: float, limits: PackedFloat64Array, store: Callable) -> Control:
	var slider := HSlider.new()
	slider.min_value = minf(limits[0], value)
	slider.max_value = maxf(limits[1], value)
	slider.step = limits[2]
	slider.value = value
	slider.scrollable = false
	slider.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	slider.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	slider.value_changed.connect(store)
	var readout := Label.new()
	var show_value := func(chosen: float) -> void: readout.text = String.num(chosen, 3).trim_suffix(".0")
	readout.custom_minimum_size.x = 44.0
	readout.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
	show_value.call(value)
	slider.value_changed.connect(show_value)
	var row := HBoxContainer.new()
	row.add_child(slider)
	row.add_child(readout)
	return row


func _vector_row(setting: String) -> Control:
	var row := VBoxContainer.new()
	for axis in 3:
		var store := func(chosen: float) -> void:
			var vector: Vector3 = _effect.get(setting)
			vector[axis] = chosen
			_effect.set(setting, vector)
		row.add_child(_number(_effect.get(setting)[axis], [-10, 10, 0.05], store))
	return row
