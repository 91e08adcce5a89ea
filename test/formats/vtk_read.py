"""vtk_read.py FILE...: prints, as JSON, what VTK's own reader finds in each .vti file."""
import json, sys
from vtkmodules.vtkIOXML import vtkXMLImageDataReader


def arrays(data):
    found = [data.GetArray(index) for index in range(data.GetNumberOfArrays())]
    return {each.GetName(): [each.GetTuple(i) for i in range(each.GetNumberOfTuples())] for each in found}


def read(path):
    reader = vtkXMLImageDataReader()
    reader.SetFileName(path)
    reader.Update()
    image = reader.GetOutput()
    return dict(size=image.GetDimensions(), cells=arrays(image.GetCellData()), points=arrays(image.GetPointData()))


print(json.dumps([read(path) for path in sys.argv[1:]]))
