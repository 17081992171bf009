{% macro urbanisation_outputs() %}
    {{ return({
        'results': [
            'population_accuracy_by_degree',
            'urbanisation_classes',
            'urbanisation_level1_classes',
            'zone_urbanisation',
        ],
        'maps': ['urbanisation_maps'],
        'metrics': ['urbanisation_metrics'],
        'functions': [urbanisation_functions],
    }) }}
{% endmacro %}
