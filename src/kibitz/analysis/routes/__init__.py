"""In which different ways do good players win?"""
