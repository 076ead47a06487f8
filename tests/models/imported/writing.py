"""Small files in the formats that libraries read. Each holds the triangle (0, 0, 0), (1, 0, 0), (0, 2, 0)."""

import base64
import struct

from tests.models.writing import zipped

CORNERS = [[0, 0, 0], [1, 0, 0], [0, 2, 0]]
_SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"


def threemf_object(number, of_object="", of_triangle=""):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in CORNERS)
    return f"""<object id="{number}" type="model" {of_object}><mesh><vertices>{vertices}</vertices>
        <triangles><triangle v1="0" v2="1" v3="2" {of_triangle}/></triangles></mesh></object>"""


def threemf(resources, build, unit="millimeter", image=None):
    def relation(target, kind):
        return f"""<Relationships xmlns="{_PACKAGE}/relationships">
            <Relationship Id="a" Target="{target}" Type="{_SCHEMAS}/2013/01/{kind}"/></Relationships>"""

    files = {
        "[Content_Types].xml": f"""<Types xmlns="{_PACKAGE}/content-types">
            <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
            <Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
            <Default Extension="png" ContentType="image/png"/></Types>""",
        "_rels/.rels": relation("/3D/a.model", "3dmodel"),
        "3D/a.model": f"""<model unit="{unit}" xmlns="{_SCHEMAS}/core/2015/02"
            xmlns:m="{_SCHEMAS}/material/2015/02"><resources>{resources}</resources>
            <build>{build}</build></model>""",
    }
    if image:
        files |= {"3D/a.png": image, "3D/_rels/a.model.rels": relation("/3D/a.png", "3dtexture")}
    return zipped(files)


def collada(image="a.png", in_mesh="", in_node="", libraries=""):
    """Z is up, and a unit is half a metre. The triangle's node is 1 along X in a parent that is 3 along Z."""
    return f"""<?xml version="1.0"?>
    <COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
    <asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>{libraries}
    <library_images><image id="i"><init_from>{image}</init_from></image></library_images>
    <library_effects><effect id="e"><profile_COMMON>
      <newparam sid="f"><surface type="2D"><init_from>i</init_from></surface></newparam>
      <newparam sid="s"><sampler2D><source>f</source></sampler2D></newparam>
      <technique sid="t"><lambert><diffuse><texture texture="s" texcoord="uv"/></diffuse></lambert>
      </technique>
    </profile_COMMON></effect></library_effects>
    <library_materials><material id="m" name="paint"><instance_effect url="#e"/></material>
    </library_materials>
    <library_geometries><geometry id="g"><mesh>
      <source id="p"><float_array id="pa" count="9">0 0 0 1 0 0 0 2 0</float_array><technique_common>
        <accessor source="#pa" count="3" stride="3"><param name="X"/><param name="Y"/><param name="Z"/>
        </accessor></technique_common></source>
      <source id="u"><float_array id="ua" count="6">0 0 1 0 0 1</float_array><technique_common>
        <accessor source="#ua" count="3" stride="2"><param name="S"/><param name="T"/></accessor>
        </technique_common></source>
      <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
      <triangles count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
        <input semantic="TEXCOORD" source="#u" offset="0"/><p>0 1 2</p></triangles>{in_mesh}
    </mesh></geometry></library_geometries>
    <library_visual_scenes><visual_scene id="w"><node id="parent"><translate sid="t">0 0 3</translate>
      <node><translate>1 0 0</translate><instance_geometry url="#g"><bind_material><technique_common>
        <instance_material symbol="m" target="#m"/></technique_common></bind_material></instance_geometry>
      </node>{in_node}</node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#w"/></scene></COLLADA>"""


def fbx(image="a.png", embedded=None, objects="", connections=""):
    """Placed as in `collada`."""
    content = f'Content: , "{base64.b64encode(embedded).decode()}"' if embedded else ""
    axes = {
        "UpAxis": 2,
        "UpAxisSign": 1,
        "FrontAxis": 1,
        "FrontAxisSign": -1,
        "CoordAxis": 0,
        "CoordAxisSign": 1,
    }
    settings = "\n".join(f'P: "{name}", "int", "Integer", "", {value}' for name, value in axes.items())
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{ FBXVersion: 7400 }}
GlobalSettings: {{ Properties70: {{
  {settings}
  P: "UnitScaleFactor", "double", "Number", "", 50
}} }}
Objects: {{
  Geometry: 1, "Geometry::", "Mesh" {{
    Vertices: *9 {{ a: 0,0,0,1,0,0,0,2,0 }}
    PolygonVertexIndex: *3 {{ a: 0,1,-3 }}
    LayerElementUV: 0 {{
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *6 {{ a: 0,0,1,0,0,1 }}
    }}
  }}
  Model: 2, "Model::parent", "Null" {{ Properties70: {{ P: "Lcl Translation", "", "", "A", 0,0,3 }} }}
  Model: 3, "Model::child", "Mesh" {{ Properties70: {{ P: "Lcl Translation", "", "", "A", 1,0,0 }} }}
  Material: 4, "Material::paint", "" {{
    ShadingModel: "lambert"
    Properties70: {{ P: "TransparencyFactor", "Number", "", "A", 0.25 }}
  }}
  Texture: 5, "Texture::", "" {{
    RelativeFilename: "{image}"
    Properties70: {{ P: "Scaling", "Vector", "", "A", 2,4,1 }}
  }}
  Video: 6, "Video::", "Clip" {{
    RelativeFilename: "{image}"
    {content}
  }}
  {objects}
}}
Connections: {{
  C: "OO",2,0
  C: "OO",3,2
  C: "OO",1,3
  C: "OO",4,3
  C: "OP",5,4,"DiffuseColor"
  C: "OO",6,5
  {connections}
}}
"""


def three_ds(keys=1, others=()):
    """`others` are the kinds of more objects' chunks."""

    def chunk(kind, *parts):
        return struct.pack("<HI", kind, 6 + sum(map(len, parts))) + b"".join(parts)

    vertices = chunk(0x4110, struct.pack("<H9f", 3, *(x for corner in CORNERS for x in corner)))
    faces = chunk(
        0x4120, struct.pack("<5H", 1, 0, 1, 2, 0), chunk(0x4130, b"paint\0", struct.pack("<2H", 1, 0))
    )
    material = chunk(0xAFFF, chunk(0xA000, b"paint\0"), chunk(0xA020, chunk(0x0011, bytes([255, 0, 0]))))
    part = chunk(0x4000, b"part\0", chunk(0x4100, vertices, faces))
    part += b"".join(
        chunk(0x4000, b"more\0", chunk(kind, struct.pack("<8f", *range(8))[: 12 if kind == 0x4600 else 32]))
        for kind in others
    )
    track = (struct.pack("<IH3f", frame, 0, frame, 0, 0) for frame in range(keys))
    moves = chunk(0xB020, struct.pack("<H3I", 0, 0, 300, keys), *track)
    node = chunk(0xB002, chunk(0xB010, b"part\0", struct.pack("<2Hh", 0, 0, -1)), moves)
    return chunk(0x4D4D, chunk(0x3D3D, material, part), chunk(0xB000, node))


def amf(volumes=(">",), others=""):
    """Each of `volumes` is what follows "<volume", before its triangle."""
    faces = "".join(
        f"<volume {v}<triangle><v1>0</v1><v2>1</v2><v3>2</v3></triangle></volume>" for v in volumes
    )
    vertices = "".join(
        f"<vertex><coordinates><x>{x}</x><y>{y}</y><z>{z}</z></coordinates></vertex>" for x, y, z in CORNERS
    )
    return f"""<?xml version="1.0"?><amf unit="inch"><object id="1"><mesh><vertices>{vertices}</vertices>
    {faces}</mesh></object>{others}</amf>"""


def step(more=""):
    """A red face, in centimetres."""
    return f"""ISO-10303-21;
HEADER;FILE_DESCRIPTION((''),'2;1');FILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));ENDSEC;
DATA;
#1=APPLICATION_CONTEXT('');#2=PRODUCT_CONTEXT('',#1,'');#3=PRODUCT('a','a','',(#2));
#4=PRODUCT_DEFINITION_FORMATION('','',#3);#5=PRODUCT_DEFINITION_CONTEXT('part definition',#1,'design');
#6=PRODUCT_DEFINITION('','',#4,#5);#7=PRODUCT_DEFINITION_SHAPE('','',#6);
#8=(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.CENTI.,.METRE.));
#9=(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.));
#10=(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT((#8,#9))REPRESENTATION_CONTEXT('',''));
#11=CARTESIAN_POINT('',(0.,0.,0.));#12=CARTESIAN_POINT('',(1.,0.,0.));#13=CARTESIAN_POINT('',(0.,2.,0.));
#14=DIRECTION('',(0.,0.,1.));#15=DIRECTION('',(1.,0.,0.));#16=AXIS2_PLACEMENT_3D('',#11,#14,#15);
#17=PLANE('',#16);#18=POLY_LOOP('',(#11,#12,#13));#19=FACE_OUTER_BOUND('',#18,.T.);
#20=FACE_SURFACE('',(#19),#17,.T.);#21=OPEN_SHELL('',(#20));#22=SHELL_BASED_SURFACE_MODEL('',(#21));
#23=MANIFOLD_SURFACE_SHAPE_REPRESENTATION('',(#22),#10);#24=SHAPE_DEFINITION_REPRESENTATION(#7,#23);
#25=COLOUR_RGB('',1.,0.,0.);#26=FILL_AREA_STYLE_COLOUR('',#25);#27=FILL_AREA_STYLE('',(#26));
#28=SURFACE_STYLE_FILL_AREA(#27);#29=SURFACE_SIDE_STYLE('',(#28));#30=SURFACE_STYLE_USAGE(.BOTH.,#29);
#31=PRESENTATION_STYLE_ASSIGNMENT((#30));#32=STYLED_ITEM('',(#31),#20);
#33=MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',(#32),#10);
{more}
ENDSEC;
END-ISO-10303-21;
"""


def step_with_document(name):
    """A part with a document, as AP203 refers to another file."""
    text = step(f"#40=DOCUMENT_TYPE('');#41=DOCUMENT('a','{name}','',#40);")
    return text.replace("DEFINITION('','',#4,#5)", "DEFINITION_WITH_ASSOCIATED_DOCUMENTS('','',#4,#5,(#41))")


def step_referring_to(name):
    """A product whose shape is in another file."""
    text = step(f"""#40=DOCUMENT_TYPE('');#41=DOCUMENT_FILE('{name}','','',#40,'','');
#42=DOCUMENT_REPRESENTATION_TYPE('digital',#41);
#43=IDENTIFICATION_ROLE('external document id and location',$);
#44=EXTERNAL_SOURCE(IDENTIFIER(''));
#45=APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT('{name}',#43,#44,(#41));
#46=APPLIED_DOCUMENT_REFERENCE(#41,'',(#6));#47=OBJECT_ROLE('mandatory',$);#48=ROLE_ASSOCIATION(#47,#46);""")
    return text.replace("MANIFOLD_SURFACE_SHAPE_REPRESENTATION('',(#22)", "SHAPE_REPRESENTATION('',(#16)")
