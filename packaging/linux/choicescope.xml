<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-choicescope">
    <comment>Choicescope project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="choicescope"/>
    <glob pattern="*.choicescope"/>
  </mime-type>
</mime-info>
