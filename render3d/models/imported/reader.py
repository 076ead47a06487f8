"""The readers of the formats whose libraries give an ImportedScene."""

from codecs import BOM_UTF8

from render3d.models.archives import ZipContents, is_content
from render3d.models.checks import ModelError
from render3d.models.content import Content
from render3d.models.files import ModelFiles
from render3d.models.imported import amf, assimp, fbx, threemf
from render3d.models.imported.conversion import as_content
from render3d.models.isolation import isolated


def read_3mf(files: ModelFiles) -> Content:
    data = files.read()
    size = sum(entry.file_size for entry in ZipContents(data).entries.values())
    return as_content(isolated("3MF", size, threemf.parse, data), files)


def read_fbx(files: ModelFiles) -> Content:
    return as_content(isolated("FBX", files.size(), fbx.parse, files.read().removeprefix(BOM_UTF8)), files)


def read_collada(files: ModelFiles) -> Content:
    return as_content(isolated("Collada", files.size(), assimp.parse_collada, files.read()), files)


def read_3ds(files: ModelFiles) -> Content:
    return as_content(isolated("3DS", files.size(), assimp.parse_3ds, files.read()), files)


def read_amf(files: ModelFiles) -> Content:
    data = files.read()
    if data.startswith(b"PK"):  # the standard lets the XML be zipped, under the same suffix
        contents = ZipContents(data)
        names = [name for name in contents.entries if is_content(name)]
        if len(names) != 1:
            raise ModelError(f"a zipped AMF should hold one file, not {len(names):,}")
        data = contents.read(names[0])
    return as_content(isolated("AMF", len(data), amf.parse, data), files)
